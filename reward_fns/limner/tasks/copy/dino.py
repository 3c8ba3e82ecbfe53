"""DINOv2, which embeds pictures and no text."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from PIL import Image

from limner.core import Picture, Vector
from limner.core.errors import SetupError
from limner.core.memo import PerPicture

DINOV2 = "facebook/dinov2-small"

_SIDE = 224
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


class Dino:
    """Loads the model when it is made, so make it in a thread."""

    def __init__(self, name: str, device: str) -> None:
        from transformers import AutoModel

        from limner.models.embedder.backends import Backend, quiet_transformers

        load = partial(AutoModel.from_pretrained, trust_remote_code=False)
        with quiet_transformers():
            try:
                model = load(name, local_files_only=True)  # The hub is slow with no network.
            except OSError:
                model = load(name)
        if not model.config.model_type.startswith("dinov2"):
            raise SetupError(f"{name} is a {model.config.model_type} model, not DINOv2")
        self._model, self._device = model.float().eval().to(device), device
        self._threads = ThreadPoolExecutor(4, "limner-dino", initializer=Backend.claim_thread)
        self._known = PerPicture[Vector]()

    async def embedding(self, picture: Picture) -> Vector:
        """The class token, at unit length. It is kept while the picture is, which serves a group's reference."""
        return await self._known.get(picture, lambda: asyncio.wrap_future(self._threads.submit(self._embed, picture)))

    def _embed(self, picture: Picture) -> Vector:
        import torch

        # The model's own processor crops the border away, where a copy could then hold anything.
        pixels = np.asarray(picture.image.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)) / 255
        batch = torch.from_numpy((pixels - _MEAN) / _DEVIATION).float().permute(2, 0, 1)[None]
        with torch.inference_mode():
            token = self._model(pixel_values=batch.to(self._device)).pooler_output[0]
        vector: Vector = (token / token.norm()).cpu().numpy()
        return vector
