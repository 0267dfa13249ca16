"""Toy applications wired from parts, each with a seeded workload and an oracle."""

from importlib import import_module
from pkgutil import iter_modules

from faultyard.sim.world import World

NAMES = tuple(module.name for module in iter_modules(__path__) if module.ispkg)


def load(name: str) -> World:
    """The world of that name. Each is imported only when it is first needed."""
    world: World = import_module(f"{__name__}.{name}").WORLD
    return world
