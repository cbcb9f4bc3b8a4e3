add_test_layer(fake-device layer.c)
