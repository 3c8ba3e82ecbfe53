import pytest

from support.render import Studio


@pytest.fixture(scope="module")
def fast():
    with Studio(engine="fast") as studio:
        yield studio


@pytest.fixture(scope="module")
def webgl():
    with Studio(engine="webgl") as studio:
        yield studio


@pytest.fixture(params=["fast", "webgl"])
def engine(request):
    return request.param


@pytest.fixture
def studio(request, engine):
    """Each engine in turn: the same promises hold in both."""
    return request.getfixturevalue(engine)
