import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "sample(*ids): only these cases, or else the first, are not long")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        mark = item.get_closest_marker("sample")
        if mark and not (item.callspec.id in mark.args if mark.args else not any(item.callspec.indices.values())):
            item.add_marker(pytest.mark.long)
