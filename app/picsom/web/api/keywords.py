"""Keywords. Their names go in bodies and query strings, since a name may hold any character."""

from fastapi import APIRouter, UploadFile
from fastapi.responses import PlainTextResponse
from pydantic import Field

from picsom.library import Edit, ImageInfo, KeywordInfo, KeywordMatch, KeywordNode, Page
from picsom.library.keywords.vocabulary import Namesake
from picsom.web.api.parameters import DEFAULT_LIMIT, Body, Limit, Number, OpenLibrary, Text
from picsom.web.api.responses import Jpeg

router = APIRouter(prefix="/keywords", tags=["Keywords"])

MAX_SYNONYMS = 100


class Named(Body):
    keyword: Text


class Addition(Named):
    images: list[str]


class SomeOrAll(Named):
    images: list[str] | None


class Removal(SomeOrAll):
    reject: bool = Field(default=True, description="Also refuse it for those of the images that lack it.")


class Renaming(Named):
    name: Text
    merge: bool = Field(default=True, description="If false, a name that is taken is refused with 409.")


class Namesakes(Body):
    keywords: list[Text]


class Synonyms(Named):
    synonyms: list[Text] = Field(max_length=MAX_SYNONYMS)


@router.get("")
def list_keywords(
    library: OpenLibrary, limit: Limit = DEFAULT_LIMIT, offset: Number = 0
) -> Page[KeywordInfo]:
    """The keywords in use, the commonest first."""
    return library.keywords.listing(limit, offset)


@router.get("/tree")
def get_keyword_tree(library: OpenLibrary) -> Page[KeywordNode]:
    """All keywords, used or not, each followed by its descendants."""
    nodes = library.keywords.tree()
    return Page(len(nodes), nodes)


@router.get("/named")
def get_keyword(library: OpenLibrary, keyword: Text) -> KeywordInfo:
    """The keyword that a path, a unique ending, a synonym or a former name means."""
    return library.keywords.get(keyword)


@router.get("/cover", response_class=Jpeg)
def get_cover(library: OpenLibrary, keyword: Text, focused: bool = False) -> Jpeg:
    """One of its thumbnails. A `focused` one is cropped to the thing that it names, which takes a moment."""
    if focused:
        return Jpeg(library.focus.cover(keyword), lasting=False)
    return Jpeg(library.images.thumbnail(library.keywords.cover(keyword)), lasting=False)


@router.get("/similar")
def list_similar_keywords(library: OpenLibrary, text: Text = "", limit: Limit = 8) -> Page[KeywordMatch]:
    """The keyword that the text names, then those that it begins or nearly spells."""
    matches = library.keywords.similar(text, limit)
    return Page(len(matches), matches)


@router.post("/add")
def add_keyword(library: OpenLibrary, body: Addition) -> Edit:
    return library.keywords.add(body.keyword, body.images)


@router.post("/remove")
def remove_keyword(library: OpenLibrary, body: Removal) -> Edit:
    """Take it off these images; it is not suggested for them again. If `images` is null, delete it alone."""
    return library.keywords.remove(body.keyword, body.images, reject=body.reject)


@router.get("/rejections")
def list_rejections(
    library: OpenLibrary, keyword: Text, limit: Limit = DEFAULT_LIMIT, offset: Number = 0
) -> Page[ImageInfo]:
    """The images for which it was rejected or taken off."""
    page = library.keywords.rejected(keyword, limit, offset)
    return Page(page.total, library.images.get_many(page.items))


@router.post("/rejections/clear")
def clear_rejections(library: OpenLibrary, body: SomeOrAll) -> Edit:
    """Let it be suggested again for these images, or for all if `images` is null."""
    return library.keywords.clear_rejections(body.keyword, body.images)


@router.post("/create")
def create_keyword(library: OpenLibrary, body: Named) -> Edit:
    """Make a keyword before any image has it."""
    return library.keywords.create(body.keyword)


@router.post("/rename")
def rename_keyword(library: OpenLibrary, body: Renaming) -> Edit:
    """If `name` is taken, the two are merged. A name with `|` in it moves the keyword."""
    return library.keywords.rename(body.keyword, body.name, merge=body.merge)


@router.post("/delete")
def delete_keyword(library: OpenLibrary, body: Named) -> Edit:
    """With its descendants. This is no judgement on its images."""
    return library.keywords.delete(body.keyword)


@router.post("/synonyms")
def set_synonyms(library: OpenLibrary, body: Synonyms) -> Edit:
    return library.keywords.set_synonyms(body.keyword, body.synonyms)


@router.get("/vocabulary", response_class=PlainTextResponse)
def export_vocabulary(library: OpenLibrary) -> PlainTextResponse:
    """All keywords and synonyms, as a Lightroom keyword list."""
    download = {"Content-Disposition": 'attachment; filename="keywords.txt"'}
    return PlainTextResponse(library.keywords.vocabulary(), headers=download)


@router.post("/vocabulary")
def import_vocabulary(library: OpenLibrary, file: UploadFile) -> Edit:
    """Add the terms and synonyms of a Lightroom keyword list."""
    return library.keywords.import_vocabulary(file.file.read())


@router.get("/namesakes")
def list_namesakes(library: OpenLibrary) -> Page[Namesake]:
    """The flat keywords that have the name of one keyword in the tree."""
    namesakes = library.keywords.namesakes()
    return Page(len(namesakes), namesakes)


@router.post("/namesakes")
def merge_namesakes(library: OpenLibrary, body: Namesakes) -> Edit:
    """Merge each of these flat keywords into its namesake."""
    return library.keywords.merge_namesakes(body.keywords)


@router.delete("/edits/{edit}", status_code=204)
def undo_edit(library: OpenLibrary, edit: Number) -> None:
    """Undo an edit by its `id`, as `POST /history/undo` does."""
    library.keywords.undo(edit)
