"""Downloads the models that the rehearsal needs, since it then runs with no network."""

from huggingface_hub import snapshot_download

from limner.models.embedder.features import DEFAULT_MODEL, DEFAULT_REVISION

JUDGE = "HuggingFaceTB/SmolVLM-256M-Instruct"


def folder_of(model: str, revision: str | None = None) -> str:
    """Without the copies of the weights in other formats."""
    return snapshot_download(model, revision=revision, allow_patterns=["*.json", "*.model", "*.safetensors", "*.txt"])


if __name__ == "__main__":
    folder_of(JUDGE)
    folder_of(DEFAULT_MODEL, DEFAULT_REVISION)
