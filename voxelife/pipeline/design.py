"""The `Design`: what a build returns, and how it is saved."""

from collections.abc import Callable, Collection, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from warnings import warn

from voxelife.core.arguments import checks_types
from voxelife.core.attachment import Attachment, find_attachment
from voxelife.core.errors import InputError
from voxelife.core.notes import NoteWarning
from voxelife.core.outputs import SUFFIXES, check_outputs, has_numbered_parts, write_all
from voxelife.core.stack import Stack
from voxelife.core.thumbnails import SIZE, png_of
from voxelife.core.wording import counted, lengths
from voxelife.engines.measures.measures import Measures
from voxelife.fabrication.printer import Printer
from voxelife.fabrication.standing import standing_notes
from voxelife.geometry.meshes import conversion
from voxelife.geometry.meshes.merging import merged_by_position
from voxelife.geometry.placement.transform import GridTransform
from voxelife.pipeline.animations import animated, lost_in_gif
from voxelife.pipeline.output_names import ANIMATIONS, name_notes, view_in
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.report import Report
from voxelife.pipeline.voxel_export import lost_in_vox
from voxelife_exporters.formats import HOLD_NO_RECIPE, WRITERS, refusal
from voxelife_exporters.formats.side_files import sign_part
from voxelife_exporters.model import Model as Model
from voxelife_exporters.model import ModelLayer, Units, View
from voxelife_exporters.model.mesh import Mesh, joined
from voxelife_exporters.runtime.progress import task

if TYPE_CHECKING:
    import trimesh

    from voxelife.core.truss import Truss
    from voxelife.fabrication.drawings.sheets.cut_file import CutFile
    from voxelife.fabrication.kit.kit import Kit
    from voxelife.fabrication.kit.plates import Plates
    from voxelife.fabrication.parts.parts import Parts
    from voxelife.fabrication.printability import PrintReport
    from voxelife.fabrication.scale_model import ScaleModel
    from voxelife.forms.structure.analysis import Analysis
    from voxelife.housing.site.scheme import Scheme


@dataclass(frozen=True, eq=False)
class Design:
    recipe: Recipe  # resolved: its defaults are filled in and its files are embedded
    stack: Stack  # as grown, before repair
    model: Model
    report: Report
    transform: GridTransform  # from the grid to the model; it holds the repaired cells
    attachments: tuple[Attachment, ...] = ()  # what the form and the engine added
    inputs: tuple[Path, ...] = ()  # the files that it was made from
    fuse: Callable[[], Model] | None = None  # makes the union, if the model's solids touch

    @property
    def truss(self) -> "Truss | None":
        """The nodes and bars, if the form is a truss."""
        from voxelife.forms.structure.attachment import TrussAttachment

        found = find_attachment(self.attachments, TrussAttachment)
        return found.truss if found else None

    @property
    def structure(self) -> "Analysis | None":
        """The analysis of a truss. Its results are computed on first use."""
        from voxelife.forms.structure.attachment import TrussAttachment

        found = find_attachment(self.attachments, TrussAttachment)
        return found.analysis if found else None

    @property
    def kit(self) -> "Kit | None":
        """The hubs, plates and stock, if `structure.connectors` is set."""
        from voxelife.fabrication.kit.attachment import KitAttachment

        found = find_attachment(self.attachments, KitAttachment)
        return found.kit if found else None

    @property
    def scheme(self) -> "Scheme | None":
        """The uses and limits, for housing and commons."""
        from voxelife.housing.site.scheme import Scheme

        return find_attachment(self.attachments, Scheme)

    @cached_property
    def measures(self) -> Measures:
        """The measures of the stack before repair. They are computed on first use."""
        with task("Measuring"):
            return Measures.of(self.stack)

    @cached_property
    def print_report(self) -> "PrintReport":
        """The checks for 3D printing. They are computed on first use."""
        from voxelife.fabrication.printability import PrintReport

        with task("Checking the print"):
            return PrintReport.of(*self._for_printer)

    @cached_property
    def parts(self) -> "Parts":
        """The solid, cut to fit the printer's bed."""
        from voxelife.fabrication.parts.parts import Parts

        return Parts.of(*self._for_printer, self.model.turn)

    @property
    def sheets(self) -> "CutFile | None":
        """The slices on their sheets, if the model has a solid and no cut file of its own."""
        from voxelife.fabrication.drawings.sheets.cut_file import CutFile

        draw = self.model.drawings.get("sheets")
        return found if draw and isinstance(found := draw(), CutFile) else None

    @cached_property
    def _fused(self) -> Model:
        """The model with touching solids joined, as a printer needs it."""
        return self.fuse() if self.fuse else self.model

    @cached_property
    def solid(self) -> Mesh:
        """All of the model as one mesh, at true size."""
        if not self.model.triangles:
            raise InputError("this model is made of lines, so there is nothing to print")
        with task("Joining the solid"):
            whole = joined(list(self._fused.meshes()))
            return merged_by_position(whole.vertices, whole.faces)

    @property
    def _scale_model(self) -> "ScaleModel | None":
        if not self.recipe.print.scale:
            return None
        from voxelife.fabrication.scale_model import ScaleModel

        return find_attachment(self.attachments, ScaleModel)

    @cached_property
    def _for_printer(self) -> tuple[Mesh, Printer, Units]:
        """The solid at the size of the print, with the printer and the units of both."""
        if small := self._scale_model:
            return small.solid(self.solid), small.printer, "mm"
        return self.solid, self.recipe.print, self.recipe.units

    @cached_property
    def _printed(self) -> Model:
        """The model at the size of the print."""
        return small.model(self.model) if (small := self._scale_model) else self.model

    @property
    def endings(self) -> list[str]:
        """The end of the name of each file that `save` can write, such as `.plans.svg`."""
        from voxelife.forms.structure.diagrams import DIAGRAMS

        model = self.model
        repeats = (".svg", ".dxf", ".csv", *[".gif"] * (not model.moments))  # of a named view
        drawings = (name for name in model.drawings if name not in model.unlisted)
        return [
            *(one for one in SUFFIXES if not (one in repeats or refusal(one, model))),
            *[".connectors.stl", ".connectors.3mf"] * self.recipe.is_kit,
            *[".parts.stl", ".trouble.png"] * bool(model.triangles),
            *(f".{name}{suffix}" for name in drawings for suffix in (".svg", ".dxf")),
            *(f".{name}.png" for name in DIAGRAMS if self.structure),
            *(f".{name}.gif" for name in ANIMATIONS),
            *(f".{name}.csv" for name in model.tables),
        ]

    def with_notes(self, notes: Iterable[str]) -> Self:
        """Return a copy whose report has these notes before its own."""
        every = tuple(dict.fromkeys((*notes, *self.report.notes)))
        return self._with_report(replace(self.report, notes=every))

    def with_summaries_for(self, uses: Collection[str]) -> Self:
        """Return a copy whose report also has the figures that these outputs work out."""
        every = (*self.report.summaries, *(one.summary_for(uses) for one in self.attachments))
        return self._with_report(replace(self.report, summaries=every))

    def _with_report(self, report: Report) -> Self:
        """Return a copy with `report`. It keeps the cached results, since none depends on that."""
        design = copy(self)
        vars(design)["report"] = report
        return design

    def losses_in(self, *paths: str | Path) -> list[str]:
        """Return a note for each thing about the design that these files cannot hold."""
        return list(dict.fromkeys(text for path in paths for text in self._lost_in(Path(path))))

    def _lost_in(self, path: Path) -> Iterator[str]:
        match path.suffix.lower():
            case ".vox":
                yield from lost_in_vox(self.recipe, self.transform)
            case ".gif":
                yield from lost_in_gif(self.model.view)
            case ".png":
                from voxelife_exporters.formats.png import can_hold

                if not can_hold(self._recipe_for(path, path.parent)):
                    yield "the recipe is over 1 MB, too large for a PNG; save a .toml to keep it"

    def notes_for(self, *paths: str | Path) -> list[str]:
        """Return warnings about what these files lose, and about printing or cutting from them."""
        views = {(path.suffix.lower(), view_in(path, self.model)) for path in map(Path, paths)}
        notes = self.losses_in(*paths)
        is_building = self.recipe.engine.has_site
        may_be_printed = self.model.triangles and not (is_building or self.recipe.has_panels)
        if views & {(".stl", ""), (".3mf", "")} and may_be_printed:
            recipe, pieces = self.recipe, self.report.pieces
            has_base = recipe.repair.base or recipe.print.support_free
            leaves_cells = recipe.finish.is_asked or recipe.form.leaves_cells
            is_union = self.report.modules and not self.fuse  # its gaps may part any two cells
            solid = (lambda: self.solid) if leaves_cells or is_union else None
            notes += standing_notes(self.model, self.transform, pieces, has_base, solid)
        if self.model.triangles and any(view == "parts" for _, view in views):
            notes += self.parts.notes()
        if views & {(".csv", ""), (".csv", "bars"), (".csv", "cuts")} and self.structure:
            from voxelife.forms.structure.tables import crossing_notes

            notes += crossing_notes(self.structure)
        return notes

    def __repr__(self) -> str:
        report = self.report
        cells, size = counted(report.cells, "cell"), lengths(report.size, report.units)
        return f"<Design {self.model.name!r:.60}: {report.form}, {cells}, {size}>"

    def _repr_png_(self) -> bytes:
        """Render the picture of a `.png` export; smaller, unless `picture.size` is set."""
        from voxelife_exporters.render.picture import render

        view = self.model.view
        return png_of(
            render(self.model, replace(view, size=SIZE) if view.size == View.size else view)
        )

    def to_trimesh(self) -> "trimesh.Trimesh":
        """Return the solid as one watertight mesh with vertex colours, in world coordinates."""
        return conversion.to_trimesh(self._fused)

    def to_open3d(self) -> Any:
        """Return the solid as an `open3d.geometry.TriangleMesh`. It needs the `open3d` extra."""
        return conversion.to_open3d(self._fused)

    @checks_types
    def save(self, *paths: str | Path) -> list[Path]:
        """Write each file in the format that its suffix names. If one fails, none is touched.

        Return the files written, including side files such as an OBJ's materials.
        """
        outputs = check_outputs(*paths, inputs=self.inputs)
        for text in (*name_notes(outputs, self.model), *self.losses_in(*outputs)):
            warn(text, NoteWarning, stacklevel=3)
        return write_all(outputs, self._write, self.inputs)

    def _recipe_for(self, path: Path, folder: Path) -> str:
        """Return the recipe text to store in a file. With a user's subclass, a model gets none."""
        if path.suffix.lower() == ".toml":
            return self.recipe.to_toml(folder)
        if path.suffix.lower() in HOLD_NO_RECIPE or self.recipe.subclasses():
            return ""
        # Building ignores the search table, and its values may be paths.
        return self.recipe.replace(search=None).to_toml(folder)

    def _write(self, path: Path, folder: Path) -> None:
        """Write to `path` the file that will end up in `folder`."""
        recipe = self._recipe_for(path, folder)
        match suffix := path.suffix.lower():
            case ".toml":
                path.write_text(recipe, "utf-8", newline="\n")
            case ".npz":
                from voxelife.core.stack_file import write_stack

                write_stack(self.stack, path, recipe)
            case _:
                WRITERS[suffix](replace(self._model_for(path), recipe=recipe), path)
        if has_numbered_parts(path):
            is_kit = view_in(path) == "connectors"
            parts = (
                self._plates().separate_models()
                if is_kit
                else self.parts.separate_models(self._printed)
            )
            for name, part in parts.items():
                WRITERS[suffix](part, side_file := path.with_stem(f"{path.stem}-{name}"))
                sign_part(side_file)

    def _plates(self) -> "Plates":
        if not (kit := self.kit):
            raise InputError("only a kit has hubs; set form.kind=truss structure.connectors=true")
        return kit.plates

    def _model_for(self, path: Path) -> Model:
        """Return the model, or the view of it that a name such as `tower.parts.png` asks for."""
        match view_in(path, self.model):
            case "parts":
                return self.parts.exploded(self._printed)
            case "connectors":
                return self._plates().side_by_side(self.model)
            case "trouble":
                from voxelife.fabrication.trouble_spots import trouble_model

                return trouble_model(self._for_printer[0], self.print_report, self._printed.view)
            case "field" if path.suffix.lower() == ".png":
                from voxelife.engines.steering.goal import Goal
                from voxelife.pipeline.field_picture import field_model

                goal = find_attachment(self.attachments, Goal)
                return field_model(self.recipe, goal, self.transform)
            case "growth" | "turn" | "" as name if path.suffix.lower() == ".gif":
                return animated(self.model, name, self.transform, self.recipe)
            case view if view and path.suffix.lower() == ".png":
                from voxelife.forms.structure.diagrams import diagram

                if not self.structure:
                    raise InputError(f"only a truss has a picture of {view}; set form.kind=truss")
                return diagram(self.structure, view, self.model.view)
        match path.suffix.lower():
            case ".stl" if self._scale_model:
                return Model((ModelLayer("solid", (0, 0, 0), self._for_printer[0]),))
            case ".stl":
                return self._fused
            case ".3mf":
                return self._printed
            case ".svg" | ".dxf" | ".ifc" | ".html" if self.model.name == self.recipe.engine.kind:
                # The engine's kind means nothing to a reader, so the file gives the name.
                stem = Path(path.stem).stem if view_in(path, self.model) else path.stem
                return replace(self.model, name=stem)
        return self.model
