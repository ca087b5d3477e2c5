"""Default soup sizes and densities for the named rules that need a soup."""

from voxelife.engines.rules.names import NAMES
from voxelife.engines.rules.rule import parse_rule

# Under these rules the R-pentomino, or the default 3D soup, dies or leaves only a post or sheet.
SOUPS = {  # by size and density
    (16, 0.35): "Seeds, Iceballs, 34 Life, Assimilation, Lava, Sticks",
    (32, 0.35): "HighLife, Flock, Long Life, Amoeba, Pseudo Life, 2x2, Morley, Walled Cities, "
    "Just Friends, tlife, Brian's Brain, Lines, Frogs, Caterpillars, Star Wars, Transers",
    (32, 0.5): "Day & Night, Coral, Waffle",
    (32, 0.55): "Diamoeba, Anneal, Vote",
    (48, 0.4): "Globe",
    (48, 0.5): "Bosco",
    (64, 0.6): "Majority",
    (96, 0.45): "Bugsmovie",
    (20, 0.2): "445",
    (48, 0.55): "Clouds",
}
_BY_RULE = {NAMES[name]: soup for soup, names in SOUPS.items() for name in names.split(", ")}


def soup_for(rule: str | None) -> tuple[int, float] | None:
    """Return the size and density of the soup that `rule` needs, or None if it needs none."""
    return None if rule is None else _BY_RULE.get(parse_rule(rule).transition.text)
