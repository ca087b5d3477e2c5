"""Genome files, in the format of the original SproutLife."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from pydantic import ValidationError

from voxelife.core.arguments import checks_types
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.outputs import write_all
from voxelife.core.reading import bytes_of, reading, require_unicode, text_of, with_unix_lines
from voxelife.core.wrong_files import reads
from voxelife.engines.sproutlife.genomes import MAX_FOUNDERS, MAX_GENES, Colony, Gene, Genome
from voxelife.engines.sproutlife.options import SproutLifeOptions

MAX_BYTES = 4_000_000
TITLE = "SproutLife Genome"
VERSION = 1
SETTINGS = {
    "seedType": "seed_type",
    "competitiveMode": "mode",
    "maxLifespan": "max_lifespan",
    "targetLifespan": "target_lifespan",
    "minAgeToHaveChildren": "min_childbearing_age",
    "mutationRate": "mutation_rate",
    "sproutDelayedMode": "delayed_sprouting",
}
HUES = {"primaryHueDegrees": "0", "hueRange": "100"}

Line = tuple[int, str]  # its number, and its text without outer spaces
_NUMBER = r"([-+]?[0-9]{1,9})"
_COUNT = re.compile(rf"saved[\s_-]*organisms\s*:\s*{_NUMBER}", re.IGNORECASE)
_LIFESPAN = re.compile(rf"(?:lifespan\s*:\s*)?{_NUMBER}", re.IGNORECASE)
_GENE = re.compile(r"(?:\s*[,;]\s*|\s+)".join([_NUMBER] * 3))


@dataclass(frozen=True)
class GenomeFile:
    colony: Colony
    settings: dict[str, object]  # by their names in a recipe
    other_settings: dict[str, str] = field(
        default_factory=HUES.copy
    )  # only the original uses these
    inputs: tuple[Path, ...] = field(default=(), compare=False)  # the file that it was read from

    def __repr__(self) -> str:
        return f"<GenomeFile of {len(self.colony.organisms):,} organisms>"

    @classmethod
    def of(cls, engine: SproutLifeOptions, genomes: list[Genome]) -> "GenomeFile":
        settings = {name: getattr(engine, name) for name in SETTINGS.values()}
        return cls(Colony(organisms=tuple(genomes)), settings)

    def text(self) -> str:
        lines = [TITLE, f"V{VERSION}", ""]
        for key, name in SETTINGS.items():
            if (value := self.settings.get(name)) is not None:
                lines.append(f"{key} : {str(value).lower() if isinstance(value, bool) else value}")
        lines += [f"{key} : {value}" for key, value in self.other_settings.items()]
        lines += ["", f"Saved Organisms : {len(self.colony.organisms)}"]
        for genome in self.colony.organisms:
            lines += ["", f"lifespan : {genome.lifespan}"]
            genes = sorted(genome.genes, key=lambda gene: gene[0])
            lines += [f"{age}, {x}, {y}" for age, x, y in genes if age <= genome.lifespan]
        if lines[-1].startswith("lifespan"):
            lines.append("")  # the original cannot load a file that ends on that line
        return "\n".join(lines) + "\n"

    def save(self, path: str | Path) -> None:
        content = self.text().encode()
        write_all([Path(path)], lambda temporary, _: temporary.write_bytes(content), self.inputs)


@checks_types
@reads(".txt")
def read_genome_file(path: str | Path) -> GenomeFile:
    with reading(path):
        text = text_of(bytes_of(Path(path), MAX_BYTES, "is it a genome file?"))
    try:
        return replace(parse_genome_file(text), inputs=(Path(path).absolute(),))
    except InputError as error:
        raise InputError(f"{path}, {error}") from error


def parse_genome_file(text: str) -> GenomeFile:
    """Parse a genome file. Blank lines, spacing, case and notes above the title are ignored."""
    numbered = enumerate(with_unix_lines(text).split("\n"), 1)
    lines = [(number, " ".join(line.split())) for number, line in numbered if line.strip()]
    body = _after_heading(lines)
    split = next((index for index, (_, line) in enumerate(body) if _COUNT.fullmatch(line)), None)
    settings, other_settings = _settings(body[:split])
    if split is None:
        raise InputError(f"line {lines[-1][0]}: the file ends before 'Saved Organisms : N'")
    number, line = body[split]
    declared, genomes = int(line.partition(":")[2]), _genomes(body[split + 1 :])
    with _errors_at_line(number):
        if declared != len(genomes):
            raise InputError(f"it says {declared} organisms, but {len(genomes)} follow")
        require_within(declared, MAX_FOUNDERS, "organisms", "keep fewer")
    return GenomeFile(Colony(organisms=tuple(genomes)), settings, other_settings)


def _after_heading(lines: list[Line]) -> list[Line]:
    titles = (index for index, (_, line) in enumerate(lines) if line.lower() == TITLE.lower())
    title = next(titles, None)
    if title is None:
        raise InputError(f"line 1: a genome file is UTF-8 text that starts with '{TITLE}'")
    number, line = lines[min(title + 1, len(lines) - 1)]
    if not re.fullmatch(r"[vV][0-9]{1,9}", line):
        raise InputError(f"line {number}: expected the version, V{VERSION}, after the title")
    if int(line[1:]) > VERSION:
        raise InputError(f"line {number}: this is version {line}; voxelife reads V{VERSION}")
    return lines[title + 2 :]


def _settings(lines: list[Line]) -> tuple[dict[str, object], dict[str, str]]:
    names = {key.lower(): name for key, name in SETTINGS.items()}
    settings: dict[str, object] = {}
    other_settings: dict[str, str] = {}
    for number, line in lines:
        key, colon, value = (part.strip() for part in line.partition(":"))
        with _errors_at_line(number, key):
            if not colon or key.lower() == "lifespan" or _is_like_count(key):
                raise InputError(f"expected a setting or 'Saved Organisms : N', not {line[:40]!r}")
            if name := names.get(key.lower()):
                checked = getattr(SproutLifeOptions.model_validate({name: value}), name)
                if settings.setdefault(name, checked) != checked:
                    raise InputError(f"{key} is set twice, to different values")
            elif near := get_close_matches(key[:40], SETTINGS, n=1, cutoff=0.8):
                raise InputError(f"there is no setting {key[:40]!r}; did you mean {near[0]}?")
            else:
                require_unicode(line)
                other_settings[key] = value
            require_within(
                len(other_settings), 100, "unknown settings", "this is not a genome file"
            )
    return settings, other_settings


def _is_like_count(key: str) -> bool:
    return bool(get_close_matches(key[:40].lower(), ["saved organisms"], cutoff=0.7))


def _genomes(lines: list[Line]) -> list[Genome]:
    found: list[tuple[Genome, list[Gene]]] = []
    for number, line in lines:
        with _errors_at_line(number, repr(line[:40])):
            if lifespan := _LIFESPAN.fullmatch(line):
                found.append((Genome(lifespan=int(lifespan[1])), []))
            elif found and (numbers := _GENE.fullmatch(line)):
                age, x, y = map(int, numbers.groups())
                found[-1][1].extend(Genome(lifespan=0, genes=((age, x, y),)).genes)
                require_within(len(found[-1][1]), MAX_GENES, "genes", "keep fewer")
            else:
                wanted = "a gene, 'age, x, y', or 'lifespan : N'" if found else "'lifespan : N'"
                raise InputError(f"expected {wanted}, not {line[:40]!r}")
    return [genome.replace(genes=genes) for genome, genes in found]


@contextmanager
def _errors_at_line(number: int, subject: str = "") -> Iterator[None]:
    """Add the line number to any input error raised in the block."""
    try:
        yield
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ").replace("Input ", "it ")
        raise InputError(f"line {number}: {subject}: {reason}") from error
    except InputError as error:
        raise InputError(f"line {number}: {error}") from error
