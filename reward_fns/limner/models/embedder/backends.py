"""The models behind the embedder. Importing this loads torch."""

from __future__ import annotations

import contextlib
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from PIL import Image

from limner.core.errors import SetupError
from limner.models.embedder.features import DEFAULT_CHECKSUM, DEFAULT_MODEL, PATCH_LAYERS, Features, checksum_of
from limner.models.embedder.linear import kernels_work
from limner.models.embedder.siglip import QUICK_TOKENIZER, TOKENIZER_FILES, ImageTower, TextTower, is_siglip, normalised

if TYPE_CHECKING:
    from limner.models.embedder import EmbedderOptions, Vector

TextEncoder = Callable[[str], torch.Tensor]

_threads_lock = threading.Lock()


class Backend(ABC):
    """An image model that stays loaded, and a text model that loads when a phrase needs it."""

    fingerprint: str | None = None
    """Names the weights, for the cache of phrases."""

    has_patches = False
    """Whether this is the default model, whose patch tokens some terms read."""

    _tower: ImageTower
    _prepare: Callable[[Image.Image], torch.Tensor]
    _encode: Callable[[torch.Tensor], tuple[torch.Tensor, list[torch.Tensor]]]

    def __init__(self, options: EmbedderOptions) -> None:
        self.options = options
        self.on_gpu = options.device.startswith("cuda") or (options.device == "auto" and torch.cuda.is_available())
        if self.on_gpu and not torch.cuda.is_available():
            raise SetupError(f"`device: {options.device}` needs a GPU, and torch sees none")
        self.device = torch.device("cuda" if options.device == "auto" else options.device) if self.on_gpu else "cpu"
        self.precision: str = options.precision
        self.text_precision = "float32"
        self._text_encoder: TextEncoder | None = None
        self._text_lock = threading.Lock()

    def images(self, images: Sequence[Image.Image], batch_size: int) -> list[Features]:
        pixels = [self._prepare(image.convert("RGB")) for image in images]
        # Kernels, and so rounding, change with a batch's shape. Every batch is therefore padded to one size.
        batch = torch.stack(pixels + pixels[:1] * (batch_size - len(pixels)))
        with torch.inference_mode():
            encoded, states = self._encode(batch.to(self.device))
            vectors = _unit(encoded[: len(images)])
            if not self.has_patches:
                return [Features(vector, None) for vector in vectors]
            patches = normalised(states[:-1]).cpu().numpy()
            pools = [partial(self._regions, tokens.cpu()) for tokens in states[-1]]
        return [Features(*parts) for parts in zip(vectors, patches, pools, strict=False)]

    def _regions(self, tokens: torch.Tensor, shares: Vector) -> Vector:
        with torch.inference_mode():
            return _unit(self._tower.pool(tokens, torch.from_numpy(shares)))

    def text(self, phrase: str) -> Vector:
        """Always on the CPU and alone, so that no other phrase changes its rounding."""
        with self._text_lock:
            encode = self._text_encoder = self._text_encoder or self._text_model()
        with torch.inference_mode():
            vector: Vector = _unit(encode(phrase))[0]
        return vector

    def drop_text_model(self) -> None:
        """Free its memory until the next new phrase."""
        self._text_encoder = None

    @staticmethod
    def claim_thread() -> None:
        """Keep the calling thread's torch work on one core, and leave the trainer's threads as they were.

        Torch's own pool spins while it waits for a core that a browser holds, and its sums depend on its size.
        """
        with _threads_lock:
            before = torch.get_num_threads()
            torch.set_num_threads(1)
            # That call also set the default for threads yet to use torch. Any other thread can put it back.
            restore = threading.Thread(target=torch.set_num_threads, args=(before,))
            restore.start()
            restore.join()

    def _choose_precision(self, offers_int8: bool = False) -> torch.dtype:
        """Settle `precision`, and give the type of the model's floating-point values."""
        offers_int8 = offers_int8 and self.precision in ("auto", "int8") and kernels_work()
        if self.precision == "auto":
            self.precision = automatic_precision(self.on_gpu, _has_bfloat16(), offers_int8)
        if self.precision == "int8" and not offers_int8:
            raise SetupError("`precision: int8` needs a SigLIP model, the transformers back end and an x86 CPU")
        dtype: torch.dtype = torch.float32 if self.precision == "int8" else getattr(torch, self.precision)
        return dtype

    @abstractmethod
    def _text_model(self) -> TextEncoder: ...


def automatic_precision(on_gpu: bool, has_bfloat16: bool, offers_int8: bool) -> str:
    """The quickest precision that keeps the ranking. Without hardware for it, bfloat16 is many times slower."""
    if on_gpu:
        return "float16"
    if offers_int8:
        return "int8"
    return "bfloat16" if has_bfloat16 else "float32"


def _has_bfloat16() -> bool:
    """oneDNN is asked too, because it can be told to use less than the processor has."""
    has_instructions = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return bool(has_instructions and torch.ops.mkldnn._is_mkldnn_bf16_supported())


class TransformersBackend(Backend):
    """Any model with `get_image_features` and `get_text_features`: CLIP, SigLIP and their relatives."""

    def __init__(self, options: EmbedderOptions) -> None:
        super().__init__(options)
        folder = local_folder(options)
        if folder is None:
            self._model()  # Downloads it.
            self._load("AutoImageProcessor")
            folder = local_folder(options)
        self.fingerprint = _fingerprint(folder)
        if folder and is_siglip(folder):
            self._choose_precision(offers_int8=not self.on_gpu)
            with ThreadPoolExecutor(1, initializer=self.claim_thread) as one_core:
                tower = self._tower = one_core.submit(ImageTower, folder, self.precision, self.device).result()
            self.has_patches = options.model == DEFAULT_MODEL or checksum_of(folder) == DEFAULT_CHECKSUM
            if self.has_patches and self.precision != "float32" and _has_bfloat16():
                self.text_precision = "bfloat16"
            layers = PATCH_LAYERS if self.has_patches else ()
            self._prepare, self._encode = tower.prepare, lambda pixels: tower.encode(pixels, layers)
            return
        dtype = self._choose_precision()
        model, processor = self._model(), self._load("AutoImageProcessor")
        model.text_model = None
        model.to(self.device, dtype)
        self._prepare = lambda image: processor(images=image, return_tensors="pt")["pixel_values"][0]
        self._encode = lambda pixels: (features(model.get_image_features(pixel_values=pixels.to(dtype))), [])

    def _text_model(self) -> TextEncoder:
        if self.has_patches and (folder := local_folder(self.options)):
            if any((folder / name).is_file() for name in TOKENIZER_FILES):
                return TextTower(folder, self.text_precision).encode
            if self.options.model == DEFAULT_MODEL:
                from huggingface_hub import hf_hub_download

                hf_hub_download(DEFAULT_MODEL, QUICK_TOKENIZER, revision=folder.name)
                return TextTower(folder, self.text_precision).encode
        model, tokenizer = self._model(), self._load("AutoTokenizer")
        length = model.config.text_config.max_position_embeddings

        def encode(phrase: str) -> torch.Tensor:
            # SigLIP was trained on lower case, padded to full length with no mask. CLIP is indifferent to both.
            tokens = tokenizer([phrase.lower()], padding="max_length", truncation=True, max_length=length)
            return features(model.get_text_features(input_ids=torch.tensor(tokens["input_ids"])))

        return encode

    def _model(self) -> Any:
        model = self._load("AutoModel", dtype=torch.float32)
        if not (hasattr(model, "get_image_features") and hasattr(model, "get_text_features")):
            raise SetupError(f"a {type(model).__name__} does not embed both pictures and text")
        return model.eval()

    def _load(self, kind: str, **options: Any) -> Any:
        """From disk if it is there: asking the hub first costs seconds, and minutes on a node with no network."""
        import transformers

        with quiet_transformers():
            load = partial(
                getattr(transformers, kind).from_pretrained,
                revision=self.options.pinned_revision,
                trust_remote_code=False,
            )
            if kind != "AutoTokenizer" or _has_tokenizer(local_folder(self.options)):
                with contextlib.suppress(OSError):
                    return load(self.options.model, local_files_only=True, **options)
            return load(self.options.model, **options)


class OpenClipBackend(Backend):
    def __init__(self, options: EmbedderOptions) -> None:
        super().__init__(options)
        dtype = self._choose_precision()
        is_folder = Path(options.model).is_dir()
        self._name = f"local-dir:{options.model}" if is_folder else options.model
        weights = Path(options.model if is_folder else options.pretrained or "")
        if is_folder or weights.is_file():
            self.fingerprint = f"open_clip {options.model} {_fingerprint(weights)}"
        elif options.pretrained:
            self.fingerprint = f"open_clip {options.model} {options.pretrained}"
        model, self._prepare = self._model()
        visual = model.visual.to(self.device, dtype)
        self._encode = lambda pixels: (visual(pixels.to(dtype)), [])

    def _text_model(self) -> TextEncoder:
        import open_clip

        model, tokenizer = self._model()[0], open_clip.get_tokenizer(self._name)
        return lambda phrase: model.encode_text(tokenizer([phrase]))

    def _model(self) -> tuple[Any, Any]:
        try:
            import open_clip
        except ImportError:
            raise SetupError("the open_clip back end needs `pip install open_clip_torch`") from None
        # Unlike create_model, this refuses to hand back random weights. It does draw some first, from the shared seed.
        with torch.random.fork_rng(devices=[]):
            model, prepare = open_clip.create_model_from_pretrained(self._name, self.options.pretrained)
        return model.eval(), prepare


def load_backend(options: EmbedderOptions) -> Backend:
    return OpenClipBackend(options) if options.backend == "open_clip" else TransformersBackend(options)


def _unit(encoded: torch.Tensor) -> Vector:
    vectors = encoded.float().cpu().numpy()
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise ValueError("the embedder gave a vector that is zero or not finite; try `precision: float32`")
    unit: Vector = vectors / lengths
    return unit


def features(output: Any) -> torch.Tensor:
    """transformers 4 returns the tensor, and transformers 5 an object that holds it."""
    tensor: torch.Tensor = output if isinstance(output, torch.Tensor) else output.pooler_output
    return tensor


def local_folder(options: EmbedderOptions) -> Path | None:
    """Where the model's weights are on this machine, if they are."""
    from huggingface_hub import constants

    model, revision = options.model, options.pinned_revision or "main"
    if Path(model).is_dir():
        return Path(model)
    if model.startswith(("/", ".")):
        raise SetupError("no such folder")
    # The hub cache's documented layout. The library's own look-up would import its whole HTTP client.
    repository = Path(constants.HF_HUB_CACHE, f"models--{model.replace('/', '--')}")
    with contextlib.suppress(OSError):
        named = repository / "refs" / revision
        folder = repository / "snapshots" / (named.read_text() if named.is_file() else revision)
        if (folder / "preprocessor_config.json").is_file() and _weights(folder):
            return folder
    return None


def _has_tokenizer(folder: Path | None) -> bool:
    return folder is not None and (folder / "tokenizer_config.json").exists()


def _weights(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in (".safetensors", ".bin", ".pt", ".pth"))


def _fingerprint(weights: Path | None) -> str | None:
    if weights is None:
        return None
    files = _weights(weights) if weights.is_dir() else [weights]
    return repr([(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files])


@contextlib.contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide transformers' remarks on token ids that the checkpoint never uses, and its bar for loading weights."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
