"""Fetch the rest of numpy and of the standard library when it is first imported."""

import sys
from collections.abc import Callable, Iterable
from importlib.machinery import ModuleSpec, PathFinder


class LazyModuleFinder:
    """The last entry of ``sys.meta_path``.

    ``fetch`` unpacks one of ``names`` into ``directory``, and returns whether it succeeded.
    """

    def __init__(self, names: Iterable[str], directory: str, fetch: Callable[[str], bool]) -> None:
        self._names, self._directory, self._fetch = set(names), directory, fetch

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        """Fetch the module ``name`` and return its spec. Raises ``ImportError`` if that fails."""
        if name not in self._names:
            return None
        if not self._fetch(name):
            raise ImportError(
                f"The page downloads {name} when it is first needed, and that failed. Check your "
                "connection and run this again, or else reload the page.",
                name=name,
            )
        sys.path_importer_cache.clear()  # its directory listings are stale
        return PathFinder.find_spec(name, ["/".join([self._directory, *name.split(".")[:-1]])])


def install(names: Iterable[str], directory: str, fetch: Callable[[str], bool]) -> None:
    """Make the modules ``names`` importable, by calling ``fetch`` at their first import."""
    sys.meta_path.append(LazyModuleFinder(names, directory, fetch))
