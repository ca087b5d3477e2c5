"""The report's figures for SproutLife in a region."""

from dataclasses import asdict, dataclass

from voxelife.core.attachment import Attachment, Summary
from voxelife.core.wording import counted


@dataclass(frozen=True)
class Tending(Attachment):
    """How much the organisms grew by themselves, and how much was planted or added."""

    sprouted: int  # children from seeds
    cuttings: int  # children that were planted
    grown_share: float  # of all cells; the rest are stalks, wood and a loft's ends
    out_of_reach: float  # the share of the region that no stalk from a founder can arrive at

    def summary(self) -> Summary:
        text = (
            f"{counted(self.cuttings, 'cutting')} planted, and {self.sprouted:,} sprouted from "
            f"seeds; organisms grew {self.grown_share:.0%} of the cells"
        )
        return Summary((("Cuttings", text),), {"tending": asdict(self)})
