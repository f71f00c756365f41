"""What the machine gives to pods, and where their files are."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Folders:
    """One namespace's folders, under the cluster's."""

    cluster: Path
    namespace: str

    @property
    def root(self) -> Path:
        return self.cluster / "namespaces" / self.namespace

    @property
    def programs(self) -> Path:
        """First on each container's PATH."""
        return self.root / "bin"

    @property
    def out(self) -> Path:
        """Each container's /out."""
        return self.root / "out"

    @property
    def host_paths(self) -> Path:
        """The root of every hostPath."""
        return self.root / "host"

    @property
    def logs(self) -> Path:
        """Has a folder for each pod, with a CONTAINER.log for each container."""
        return self.root / "pods"

    def create(self) -> None:
        for folder in (self.programs, self.out, self.host_paths, self.logs):
            folder.mkdir(parents=True, exist_ok=True)


@dataclass(frozen=True)
class Host:
    cluster: Path
    volumes: Path
    api_port: int
    bwrap: str
    argoexec: str
