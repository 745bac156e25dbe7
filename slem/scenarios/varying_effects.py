"""A scenario in which the effect differs from one individual to the next."""

# mypy: allow-untyped-defs

import numpy as np

from slem.scenarios.common_causes import NO_YES
from slem.scenarios.scenario import Scenario
from slem.worlds.world import Parameter, World


def moderation() -> Scenario:
    world = World(
        moderation=Parameter(1, 0, 2, "How much rain matters to it"),
        effect=Parameter(0, -1, 1, "Tonnes added, on average", secret=True),
    )

    @world.variable("Rainfall", unit="mm a year")
    def rain(draw):
        return np.round(draw.uniform(300, 900))

    @world.variable("Cover crop", levels=NO_YES)
    def cover(draw):
        return draw.chance(0.5)

    @world.variable("Wheat yield", unit="tonnes a hectare")
    def harvest(draw, rain, cover, moderation, effect):
        wetness = (rain - 600) / 300
        return draw.normal(6 + wetness + cover * (effect + 1.2 * moderation * wetness), 0.6)

    return Scenario(
        world,
        "Cover crop",
        "Wheat yield",
        moderator="Rainfall",
        naive=["Rainfall"],
        title="Clover, wheat and rain",
        topic="Moderation",
        story="Fields drawn by lot are sown with clover between wheat crops. Clover feeds the "
        "soil but also drinks its water, and wheat likes rain. Across the country the trial "
        "shows no gain at all. Should every farmer forget about clover?",
        task="Read the effect at 350 mm and at 850 mm of rain in the moderation plot.",
        lesson="An average of zero can hide a gain for some and a loss for others. Clover pays "
        "on wet farms and costs on dry ones, and a single coefficient cannot say so.",
    )
