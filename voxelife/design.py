"""`build` turns a `Recipe` into a `Design`."""

import re
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from voxelife.analysis.measures import Measures
from voxelife.confinement import require_free_to_write
from voxelife.engines.saved import SavedStack
from voxelife.errors import InputError
from voxelife.growth import growth_of
from voxelife.limits import require_wanted
from voxelife.meshes.merging import merged_by_position
from voxelife.progress import task
from voxelife.recipe import Recipe
from voxelife.report import Report
from voxelife.shaping import has_plate_of_cells, seam_of, shape_of
from voxelife.site.scheme import Scheme
from voxelife.stack import Stack
from voxelife.stack_file import write_stack
from voxelife.structure.analysis import Analysis
from voxelife.structure.diagrams import DIAGRAMS, diagram
from voxelife.structure.options import Structure
from voxelife.structure.tables import structure_tables
from voxelife.truss import Truss
from voxelife_exporters.formats import WRITERS
from voxelife_exporters.mesh import Mesh, joined
from voxelife_exporters.model import Model
from voxelife_exporters.staging import require_writable, staged
from voxelife_exporters.stl import is_our_stl

if TYPE_CHECKING:
    from voxelife.analysis.printability import PrintReport
    from voxelife.parts.parts import Parts

__all__ = ["Design", "Model", "build", "check_outputs"]

SUFFIXES = (*WRITERS, ".npz", ".toml")


@dataclass(frozen=True, eq=False)
class Design:
    recipe: Recipe  # resolved: its defaults are filled in and its pattern is embedded
    stack: Stack  # as grown, before repair
    model: Model
    report: Report
    truss: Truss | None = None  # the graph, if the form is a truss
    scheme: Scheme | None = None  # the uses and limits, for housing and commons
    structure: Analysis | None = None  # of a truss; it does no work until it is asked
    inputs: tuple[Path, ...] = ()  # the files that it was made from

    @cached_property
    def measures(self) -> Measures:
        """Of the stack as grown. They are worked out when first asked for."""
        with task("Measuring"):
            return Measures.of(self.stack)

    @cached_property
    def print_report(self) -> "PrintReport":
        """Whether it can be printed. It is worked out when first asked for."""
        from voxelife.analysis.printability import PrintReport

        return PrintReport.of(self._solid, self.recipe.print, self.recipe.units)

    @cached_property
    def parts(self) -> "Parts":
        """The solid, cut to fit the printer's bed."""
        from voxelife.parts.parts import Parts

        return Parts.of(self._solid, self.recipe.print, self.recipe.units)

    @cached_property
    def _solid(self) -> Mesh:
        if not self.model.triangles:
            raise InputError("this model is made of lines, so there is nothing to print")
        whole = joined(list(self.model.meshes()))
        return merged_by_position(whole.vertices, whole.faces)

    def save(self, *paths: str | Path) -> list[Path]:
        """Write each file in the format that its suffix names. If one fails, none is touched.

        It gives the files written, with any that go beside them, such as an OBJ's materials.
        """
        written = []
        with ExitStack() as all_or_none:
            for path in check_outputs(*paths, inputs=self.inputs):
                stand_in = all_or_none.enter_context(staged(path))
                with task(f"Writing {path.name}"):
                    self._write(stand_in, self._recipe_for(path).to_toml(path.parent))
                beside = sorted(set(stand_in.parent.iterdir()) - {stand_in})
                written += [path, *(path.with_name(file.name) for file in beside)]
        for path in filter(_is_numbered, map(Path, paths)):
            _remove_earlier_parts(path, written)
        return written

    def _recipe_for(self, path: Path) -> Recipe:
        """A saved stack can be large, so it is embedded only in files that can be built again."""
        engine = self.recipe.engine
        if isinstance(engine, SavedStack) and path.suffix.lower() in (".3dm", ".toml"):
            return self.recipe.replace(engine=engine.embedded(self.stack))
        return self.recipe

    def _write(self, path: Path, recipe: str) -> None:
        match suffix := path.suffix.lower():
            case ".toml":
                path.write_text(recipe, "utf-8", newline="\n")
            case ".npz":
                write_stack(self.stack, path, recipe)
            case _:
                WRITERS[suffix](replace(self._model_for(path), recipe=recipe), path)
        if _is_numbered(path):
            for name, part in self.parts.singly(self.model).items():
                WRITERS[suffix](part, path.with_stem(f"{path.stem}-{name}"))

    def _model_for(self, path: Path) -> Model:
        """The model, or the view of it that a name such as `tower.parts.png` asks for."""
        match Path(path.stem).suffix.lower():
            case ".parts":
                return self.parts.exploded(self.model)
            case ".trouble":
                from voxelife.analysis.trouble import trouble_model

                return trouble_model(self._solid, self.print_report, self.model.view)
            case view if view[1:] in DIAGRAMS and path.suffix.lower() == ".png":
                if not self.structure:
                    raise InputError(f"only a truss has a picture of {view[1:]}; use --form truss")
                return diagram(self.structure, view[1:], self.model.view)
        return self.model


def build(recipe: Recipe | str | Path) -> Design:
    """Grow, repair, place and shape the design in a recipe, or in a recipe file."""
    source = () if isinstance(recipe, Recipe) else (Path(recipe),)
    recipe = recipe if isinstance(recipe, Recipe) else Recipe.load(recipe)
    inputs = (*source, *recipe.files())
    recipe, grown, name, scheme = growth_of(recipe)
    recipe = recipe.with_stage_defaults()
    laid = scheme.massing() if scheme else recipe.placement.arranged(grown)
    if recipe.repair.floating != "drop":
        require_wanted("cells", len(laid))
    stack, changes = recipe.repair.apply(laid, plate_of_cells=has_plate_of_cells(recipe))
    placement = recipe.placement.resolved(stack, recipe.units)
    site = scheme.grid.site(stack) if scheme else placement.site(stack)
    recipe = recipe.replace(placement=placement, form=recipe.form.resolved(site))
    shape = shape_of(recipe, site, recipe.colour.painter(stack), scheme)
    analysis = None
    if shape.truss:
        analysis = Analysis(shape.truss, recipe.structure or Structure(), recipe.units)
        shape = replace(shape, tables={**shape.tables, **structure_tables(analysis)})
    view = recipe.picture.view()
    model = Model(shape.layers, recipe.units, site.origin, shape.tables, name=name, view=view)
    model = _documented(model, scheme, recipe) if scheme else model
    model = replace(model, drawings=recipe.drawing.of(model, site.cell[2]))
    report = Report.of(model, shape, site, recipe.form.kind, changes, seam_of(recipe, grown, stack))
    report = report.with_scheme(scheme, recipe.sun) if scheme else report
    return Design(recipe, grown, model, report, shape.truss, scheme, analysis, inputs)


def check_outputs(*paths: str | Path, inputs: Collection[Path] = ()) -> list[Path]:
    """Refuse any path that could not be written, so that no work is spent first."""
    outputs = list(dict.fromkeys(map(Path, paths)))
    for path in outputs:
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"cannot write {path}: the name must end in {', '.join(SUFFIXES)}")
        require_free_to_write(path)
        require_writable(path)
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(
                f"writing {path} would replace what the design is made from; choose another name"
            )
    return outputs


def _is_numbered(path: Path) -> bool:
    return path.name.lower().endswith(".parts.stl")


def _remove_earlier_parts(path: Path, written: list[Path]) -> None:
    """Parts of an earlier, finer cut would be printed with these by mistake."""
    numbered = re.compile(rf"{re.escape(path.stem)}-[0-9]+{re.escape(path.suffix)}")
    for file in path.parent.iterdir():
        if numbered.fullmatch(file.name) and file not in written and is_our_stl(file):
            file.unlink()


def _documented(model: Model, scheme: Scheme, recipe: Recipe) -> Model:
    from voxelife.documents.attach import documented  # only housing pays for its imports

    return documented(model, scheme, recipe)
