"""LPIPS (Zhang et al. 2018) as torchmetrics has it, with a backbone from a hub or a file."""

from importlib.resources import files
from pathlib import Path
from typing import Literal

import timm
import torch
from torch import Tensor
from torchmetrics.functional.image.lpips import _NoTrainLpips
from torchvision.models import AlexNet_Weights

from chirogan.errors import ModelError

BATCH = 32
_HUBS = {
    "alex": lambda: AlexNet_Weights.IMAGENET1K_V1.get_state_dict(progress=False),
    "vgg": lambda: timm.create_model("vgg16.tv_in1k", pretrained=True).state_dict(),
}


class Lpips:
    def __init__(self, weights: str, device: torch.device) -> None:
        """`weights` is `alex`, `vgg`, or a file of torchvision's weights for either network."""
        try:
            file = str(Path(weights).expanduser())
            state = _HUBS[weights]() if weights in _HUBS else timm.models.load_state_dict(file)
            is_alex = state["features.0.weight"].shape[-1] == 11
            # The public class can take its weights only from torchvision's server.
            net: Literal["alex", "vgg"] = "alex" if is_alex else "vgg"
            self._network = _NoTrainLpips(pretrained=False, net=net, pnet_rand=True)
            backbone = self._network.net
            names = {name: f"features.{name.partition('.')[2]}" for name in backbone.state_dict()}
            backbone.load_state_dict({ours: state[theirs] for ours, theirs in names.items()})
        except Exception as error:  # the hubs' clients and the file readers share no base
            cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
            raise ModelError(
                f"LPIPS cannot get the weights of {weights} ({cause}); "
                "set judges.lpips to alex, vgg or a file"
            ) from error
        # torchmetrics ships LPIPS's own weights in a format that torch opens only as a pickle.
        with (files("torchmetrics.functional.image") / f"lpips_models/{net}.pth").open("rb") as own:
            heads = torch.load(own, map_location="cpu", weights_only=False)
        self._network.load_state_dict(heads, strict=False)
        self.name, self._device = "AlexNet" if is_alex else "VGG16", device
        self._network.to(device)

    @torch.no_grad()
    def distances(self, first: Tensor, second: Tensor) -> Tensor:
        """For pairs of grey images from 0 to 1, of shape (N, 1, size, size)."""
        result = torch.zeros(len(first))
        for rows in (first != second).flatten(1).any(1).nonzero()[:, 0].split(BATCH):
            if len(rows):
                a, b = (
                    each[rows].to(self._device).expand(-1, 3, -1, -1) for each in (first, second)
                )
                result[rows] = self._network(a, b, normalize=True).flatten().cpu()
        return result
