import pytest

from installing import cmake


@pytest.fixture(scope="session")
def prefix(binary, tmp_path_factory):
    """An installation that has been moved."""
    directory = tmp_path_factory.mktemp("package")
    cmake("--install", binary.parent, "--prefix", directory / "installed")
    return (directory / "installed").rename(directory / "moved")
