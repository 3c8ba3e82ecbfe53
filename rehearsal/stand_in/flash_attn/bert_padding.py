import sys

if "openrlhf" not in sys.modules:
    raise ImportError("verl then uses its own functions, in plain PyTorch")

index_first_axis = pad_input = rearrange = unpad_input = None
