"""Random rules of every family, and seeds for them."""

from base64 import b64encode

from soak import functions
from voxelife.engines.rules.names import NAMES

FLAT_NAMES = sorted(name for name, rule in NAMES.items() if not rule.startswith(("3D", "R")))
SUFFIXES = (":P12,9", ":T12,10", ":T14+3,10", ":K12*,10", ":K12,10*", ":C12,12", ":S12", ":T12,0")
PATTERNS = ("r-pentomino", "glider", "acorn", "blinker", "block", "beacon", "lwss", "pulsar")
DEGENERATE = ("o!", "2o!", "o$bo!", "o30bo!", "obo$bo!", "12o!", "o$o$o$o!")


def _counts(dice, least, most, share=0.4):
    return "".join(str(n) for n in range(least, most + 1) if dice.chance(share))


def _life_like(dice, neighbours=8):
    birth = _counts(dice, 1, neighbours, 0.25) + dice.pick("2", "3")
    return f"B{''.join(sorted(set(birth)))}/S{_counts(dice, 0, neighbours)}"


def _isotropic(dice):
    return f"B2{dice.pick('', '-')}{dice.pick('a', 'ce', 'ikn')}3/S{dice.pick('1', '12', '2-i34q')}"


def _ranged(dice):
    low, shape = dice.whole(2, 5), dice.pick(*"MNC+X*#BH")
    return f"R2,C{dice.pick(0, 3)},M{dice.pick(0, 1)},S{low}..{low + 4},B{low}..{low + 1},N{shape}"


def _mapped(dice):
    fates = bytes([dice.whole(0, 127), *dice.random.randbytes(63)])
    return "MAP" + b64encode(fates).decode().rstrip("=")


FAMILIES = {
    "Life": lambda dice: "B3/S23",
    "named": lambda dice: dice.pick(*FLAT_NAMES),
    "Life-like": _life_like,
    "B0": lambda dice: _life_like(dice).replace("B", "B0"),
    "von Neumann": lambda dice: _life_like(dice, 4) + "V",
    "hexagonal": lambda dice: _life_like(dice, 6) + "H",
    "isotropic": _isotropic,
    "Generations": lambda dice: f"{_life_like(dice)}/C{dice.whole(3, 9)}",
    "MAP": _mapped,
    "Larger than Life": _ranged,
    "HROT": lambda dice: f"R2,C0,S{dice.whole(3, 6)}-9,11,B{dice.whole(4, 7)}-8",
    "totalistic": lambda dice: f"code {2 * dice.whole(1, 511)}",
    "Wolfram": lambda dice: f"W{2 * dice.whole(1, 127)}",
    "function": functions.rule,
}


def flat_rule(dice):
    return FAMILIES[dice.family](dice)


def flat_rule_on_a_board(dice):
    rule = flat_rule(dice)
    return rule if callable(rule) else rule + dice.pick(*SUFFIXES) * dice.chance(0.15)


def spatial_rule(dice):
    def counts(least, most):
        return ",".join(sorted({*_counts(dice, least, most), str(dice.whole(least, 4))}))

    return dice.pick(
        f"3D{counts(0, 6)}/{counts(1, 6)}{dice.pick('', *'FECH')}",
        f"3D{counts(0, 6)}/{counts(1, 6)}/{dice.whole(3, 6)}",
        dice.pick("4555", "5766", "445", "3D0..6/1F"),
    )


def pattern(dice):
    return dice.pick(*DEGENERATE) if dice.chance(0.25) else dice.pick(*PATTERNS)
