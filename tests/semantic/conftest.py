import pytest

from rememo.semantic import DEFAULT_MODEL, Model


@pytest.fixture(scope="session")
def model(request):
    """The real model, downloaded once into pytest's cache."""
    model = Model(DEFAULT_MODEL, request.config.cache.mkdir("models"))
    model.fetch()
    return model
