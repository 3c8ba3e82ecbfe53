"""What a medium must offer, and what the browser pool offers it."""

from collections.abc import Awaitable, Callable, Hashable, Mapping
from typing import Any, Literal, Protocol

from PIL import Image
from pydantic import Field

from limner.core.options import Options
from limner.core.picture import Picture

Facts = Mapping[str, float]


class BrowserOptions(Options):
    """The keys of the config's `render` section that all media share. A medium adds its own in a subclass."""

    seed: int = Field(default=0, ge=0, lt=2**32)
    workers: int | None = Field(default=None, ge=1)
    """Browsers in the pool. The default is one for each core this process may use."""
    browser: str | None = None
    """Chromium's path. The default is $LIMNER_BROWSER, then the first one on PATH, then Playwright's."""
    driver: Literal["pipe", "pyppeteer"] = "pipe"
    """How Chromium is controlled. `pipe` uses its DevTools protocol with no library between."""
    sandbox: bool = True
    """Chromium's own sandbox, which many containers cannot start. $LIMNER_NO_SANDBOX=1 turns it off too."""
    cpu_seconds: float = Field(default=7, gt=0)
    """The processor time that one drawing may take."""
    memory_mb: int = Field(default=1024, ge=64, le=2048)
    """The memory that one drawing may add to its browser."""


class PageCrashed(Exception):
    """The page or its WebGL context died, and the browser did not."""


class Page(Protocol):
    """One medium's tab in one browser."""

    async def call(self, function: str, argument: object = None, *, seconds: float = 120, megabytes: int = 2048) -> Any:
        """Call a JavaScript function, given as source, with one JSON argument.

        Past either budget the browser is killed and `Rejected` is raised. `seconds` counts processor time, so
        neither queueing nor a busy machine uses it up.
        """

    async def screenshot(self, width: int, height: int, *, seconds: float = 10, megabytes: int = 1024) -> Image.Image:
        """What the page shows in a window of this size, within the same kind of budget."""

    async def once(self, key: Hashable, job: Callable[[], Awaitable[object]]) -> None:
        """Run a job unless it has already succeeded in this tab, such as loading a library."""


class Medium(Protocol):
    """How a reply becomes a picture. It must be hashable and must pickle, since Ray sends it to other machines."""

    @property
    def name(self) -> str:
        """What labels, configs and run logs call it."""

    @property
    def suffix(self) -> str:
        """How the names of its source files end, such as `.js`."""

    @property
    def language(self) -> str:
        """The word after the opening fence of a code block."""

    @property
    def rules(self) -> str:
        """The part of a system prompt that says what a reply must look like and may use."""

    @property
    def example(self) -> str:
        """Source that is known to draw, for checks before a run."""

    @property
    def options(self) -> type[BrowserOptions]:
        """Its keys in the config's `render` section. `prepare` and `draw` get an instance of this class."""

    @property
    def engines(self) -> Mapping[str, Mapping[str, object]]:
        """Each way in which it can draw, with the `render` options that force it. `limner doctor` tries them all."""

    @property
    def html(self) -> str:
        """The page that its tab starts with, including a content security policy."""

    def __hash__(self) -> int: ...

    def extract(self, reply: str, truncated: bool = False) -> str:
        """The source in a model's reply. Raises `Rejected` if there is none."""

    async def prepare(self, page: Page, options: Any) -> None:
        """Load what `draw` needs, and check that it works or raise SetupError. It runs once for each tab."""

    async def draw(self, page: Page, source: str, options: Any) -> Picture:
        """Raises `Rejected` if the source is at fault. After any other exception it is tried in a new browser."""

    def clean_source(self, source: str, facts: Facts | None = None) -> str:
        """The source as a file that is safe to open and easy to edit, given its score's `facts`. Raises `Rejected`."""

    def download(self, source: str, seed: int, png: bytes | None = None, facts: Facts | None = None) -> tuple[str, str]:
        """The suffix and the text of a file that shows the drawing safely. `png` is its stored picture."""
