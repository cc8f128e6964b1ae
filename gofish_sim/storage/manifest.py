"""`manifest.json`, for every kind of results folder. It is data only, and reading it runs nothing."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import gofish_sim
from gofish_sim.errors import InputError, quoted
from gofish_sim.storage.files import to_json, write_file

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 256_000_000

Document = dict[str, Any]
Facts = Iterator[tuple[str, Any]]


class Manifest(ABC):
    """What a folder holds the results of. Each command that stores results has a subclass."""

    kind: ClassVar[str]
    shape: ClassVar[Mapping[str, Any]]  # what `parse` may rely on; see `require_shape`
    spreadsheets: ClassVar[tuple[str, ...]] = ()  # the CSV files of its report

    @classmethod
    @abstractmethod
    def parse(cls, document: Document, folder: Path) -> Self:
        """The manifest that a stored document stands for, in any format version."""

    @abstractmethod
    def document(self) -> Document:
        """What to store."""

    @property
    def format_version(self) -> int:
        """The oldest version whose readers cannot misread the folder."""
        return 1

    def facts(self) -> Facts:
        """What decides the games, each under its name in a message. None may change when the folder is resumed."""
        yield from ()

    def defaults(self) -> dict[str, Any]:
        """The stored value of each keyword that a command which resumes the folder may leave out."""
        return {}

    def command(self, *options: object) -> str | None:
        """The command line that gives these results again, if there is one."""
        return None

    def resume_command(self, folder: Path) -> str | None:
        return self.command("--out", folder, "--resume")

    def holding(self, runs: Mapping[str, Any]) -> Self:
        """This manifest, given those of the run folders that it will hold, by name."""
        return self

    def differences(self, wanted: Self) -> list[str]:
        """In words, why the games of `wanted` do not carry on from these."""
        return changed_facts(dict(self.facts()), dict(wanted.facts()))

    def write(self, folder: Path) -> None:
        header = {"format_version": self.format_version, "package_version": gofish_sim.__version__, "kind": self.kind}
        write_file(folder / MANIFEST, to_json(header | self.document()))

    @classmethod
    def read(cls, folder: Path) -> Self:
        document = read_document(folder)
        if document["kind"] != cls.kind:
            raise InputError(f"{folder} holds a {quoted(document['kind'])[1:-1]}, not a {cls.kind}.")
        try:
            require_shape(document, cls.shape)
            return cls.parse(document, folder)
        except (InputError, LookupError, TypeError, ValueError, AttributeError) as error:
            reason = f"it has no {error}" if isinstance(error, KeyError) else str(error)
            raise InputError(f"{folder / MANIFEST} is damaged: {reason}") from None


def require_shape(value: Any, shape: Any, name: str = "") -> None:
    """Hold a value to a shape: a type, `[shape]` for a list, `{str: shape}` for any keys, or `{key: shape, ...}`."""
    kind = type(shape) if isinstance(shape, (list, dict)) else shape
    if not isinstance(value, kind):
        raise TypeError(f"its {quoted(name)} has the wrong type.")
    if isinstance(shape, list):
        for item in value:
            require_shape(item, shape[0], name)
    elif isinstance(shape, dict):
        for key in value if str in shape else shape:
            require_shape(value[key], shape[str if str in shape else key], key)


def changed_facts(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """In words, each fact that both have and that is not the same in both."""
    return [
        f"{what} has changed" if what.startswith("the source") else f"{what} was {quoted(was)}, now {quoted(new[what])}"
        for what, was in old.items()
        if new.get(what, was) != was
    ]


def read_document(folder: Path) -> Document:
    """The manifest of any kind of results folder, in a format that this version reads."""
    path = folder / MANIFEST
    try:
        if path.stat().st_size > MAX_MANIFEST_BYTES:
            raise ValueError("it is too large")
        document: Document = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{folder} is not a results folder: there is no {path}.") from None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
    version = document.get("format_version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{path} is damaged or is not ours: it has no format version.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder} is in format version {quoted(version)}, which is newer than this gofish-sim "
            f"{gofish_sim.__version__} reads ({FORMAT_VERSION}). Upgrade gofish-sim to open it."
        )
    if not isinstance(document.get("kind"), str):
        raise InputError(f"{path} is damaged: it does not say what kind of results it holds.")
    return document
