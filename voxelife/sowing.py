"""A seed and an engine are made to suit each other."""

from voxelife.engines.choosing import Seeded, engine_for
from voxelife.engines.life import Life
from voxelife.pattern import Pattern
from voxelife.patterns.seed import Seed


def sown(engine: Seeded, seed: Seed, random_seed: int) -> tuple[Seeded, Seed, Pattern]:
    """The engine that the rule calls for, the seed resolved to suit it, and its pattern."""
    engine = engine_for(engine, None) if isinstance(engine, Life) else engine
    if not (seed.is_given or seed.parts):
        seed = seed.replace(**engine.default_seed)
    pattern = seed.load(random_seed)
    engine = engine_for(engine, pattern) if isinstance(engine, Life) else engine
    return engine, *stirred_for(engine, seed.resolved(pattern), pattern, random_seed)


def stirred_for(
    engine: Seeded, seed: Seed, pattern: Pattern, random_seed: int
) -> tuple[Seed, Pattern]:
    """`seed` and its `pattern`; a soup is stirred anew to suit the engine."""
    if (soup := seed.own_soup) is None:
        return seed, pattern
    seed = seed.replace(soup=soup.suited_to(*engine.soup_room(pattern)))
    return seed, seed.load(random_seed)
