add_test_layer(mock-ptx layer.c)
