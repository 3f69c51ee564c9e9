"""PyTorch's networks, as each of its two exporters writes them. It needs torch and onnxscript."""

from collections.abc import Iterator
from pathlib import Path

import torch
from case import Case, Gives, normal
from torch import Tensor, nn


class Residual(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.Conv2d(3, 8, 3, 2, 1), nn.BatchNorm2d(8), nn.ReLU())
        self.block = nn.Sequential(nn.Conv2d(8, 8, 3, padding="same"), nn.BatchNorm2d(8))
        self.last = nn.Linear(8, 5)

    def forward(self, x: Tensor) -> Tensor:
        x = self.first((x - torch.tensor([0.4, 0.5, 0.3]).view(3, 1, 1)) / 0.25)
        x = nn.functional.max_pool2d(torch.relu(x + self.block(x)), 3, 2, 1)
        x = nn.functional.adaptive_avg_pool2d(x, 1)
        return torch.log_softmax(self.last(x.view(x.size(0), -1)), dim=1)


def networks() -> dict[str, tuple[nn.Module, tuple[int, ...], Gives]]:
    image = nn.Sequential(
        *(nn.Conv2d(1, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(8, 8, 4, padding="same", groups=4), nn.ReLU6(), nn.AvgPool2d(3, 2, 1)),
        *(nn.Flatten(), nn.Dropout(), nn.Linear(392, 16), nn.BatchNorm1d(16), nn.ReLU()),
        nn.Linear(16, 10),
    )
    signal = nn.Sequential(
        *(nn.Conv1d(6, 8, 5, dilation=2), nn.BatchNorm1d(8), nn.LeakyReLU()),
        *(nn.MaxPool1d(4, ceil_mode=True), nn.Conv1d(8, 8, 3), nn.AdaptiveAvgPool1d(1)),
        *(nn.Flatten(), nn.Linear(8, 1), nn.Sigmoid()),
    )
    activations = [nn.GELU(), nn.GELU("tanh"), nn.SiLU(), nn.ELU(), nn.SELU(), nn.PReLU()]
    activations += [nn.Mish(), nn.Hardswish(), nn.Hardsigmoid(), nn.Softplus(), nn.Tanh()]
    layers = [layer for one in activations for layer in (nn.Linear(9, 9), nn.BatchNorm1d(9), one)]
    return {
        "image": (image, (1, 28, 28), "logits"),
        "residual": (Residual(), (3, 16, 16), "logits"),
        "signal": (signal, (6, 64), "probabilities"),
        "activations": (nn.Sequential(*layers, nn.Softmax(dim=-1)), (9,), "probabilities"),
        "number": (nn.Sequential(nn.Linear(4, 9), nn.ReLU(), nn.Linear(9, 1)), (4,), "number"),
    }


def cases(folder: Path) -> Iterator[Case]:
    torch.manual_seed(0)
    for name, (network, shape, gives) in networks().items():
        rows = normal(32, *shape)
        example = (torch.from_numpy(rows[:4]),)
        for _ in range(50):
            network(torch.from_numpy(rows))
        network.eval()
        # The default exporter keeps the weights beside the file, and fixes the number of rows.
        forms = {
            "default": {},
            "inside": {"external_data": False, "dynamic_shapes": ({0: "rows"},)},
            "script": {"dynamo": False, "input_names": ["x"], "dynamic_axes": {"x": {0: "rows"}}},
        }
        for form, options in forms.items():
            path = folder / f"torch-{name}-{form}.onnx"
            torch.onnx.export(network, example, path, verbose=False, **options)
            yield Case(path, rows, gives)
