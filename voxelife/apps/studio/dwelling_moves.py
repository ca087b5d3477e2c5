"""Move a dwelling of a commons, after a click on its plan."""

from functools import partial

from voxelife.apps.studio.plans import Plans, is_same_layout
from voxelife.apps.studio.session import Session
from voxelife.core.errors import InputError
from voxelife.housing.engines import Commons
from voxelife.housing.layout.commons_brief import Move
from voxelife.housing.site.scheme import Scheme
from voxelife.pipeline.recipe import Recipe

OUTDATED = "The plan changed before the move could be made. Choose the dwelling again."


async def move_dwelling(session: Session, clicked: Scheme, move: Move) -> None:
    """Add `move` to the recipe, or raise InputError if it is not allowed.

    The plan that was `clicked` may be older than the recipe, as just after Undo. So the move is
    checked against the plan that the recipe builds.
    """
    recipe, shown = await session.wait_until_built(), session.preview
    scheme, engine = (shown.design.scheme, shown.design.recipe.engine) if shown else (None, None)
    if not (scheme and isinstance(engine, Commons) and is_same_layout(clicked, scheme)):
        raise InputError(OUTDATED)
    after = await session.work(partial(engine.moved, scheme, move))

    def add_move(now: Recipe) -> Recipe:
        if session.recipe is not recipe:
            raise InputError(OUTDATED)
        return now.replace(engine=now.engine.replace(moves=(*engine.moves, move)))

    # The plan shows the move at once. The form follows when it has been built again.
    if await session.change(add_move) and isinstance(plans := session.board.timeline, Plans):
        session.board.timeline = Plans(after, plans.built)
