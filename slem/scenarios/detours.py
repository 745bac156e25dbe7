"""Scenarios with an unmeasured confounder, and a way round it."""

# mypy: allow-untyped-defs

from scipy.special import expit

from slem.scenarios.common_causes import NO_YES
from slem.scenarios.scenario import Scenario
from slem.worlds.world import Parameter, World


def instrument() -> Scenario:
    world = World(
        nudge=Parameter(1.8, 0.1, 3, "The voucher's pull"),
        effect=Parameter(4, 0, 8, "Points from the gym, on average", secret=True),
    )

    @world.variable("Voucher", levels=NO_YES)
    def voucher(draw):
        return draw.chance(0.5)

    @world.variable("Motivation", latent=True)
    def motivation(draw):
        return draw.normal()

    @world.variable("Gym", levels=NO_YES)
    def gym(draw, voucher, motivation, nudge):
        return draw.normal(motivation + nudge * voucher, 0.5) > 1.75

    @world.variable("Fitness", unit="points")
    def fitness(draw, motivation, gym, effect):
        # The keen train harder, so the gym does more for them.
        return draw.normal(50 + 4 * motivation + 2 * effect * expit(2 * motivation) * gym, 3)

    return Scenario(
        world,
        "Gym",
        "Fitness",
        instrument="Voucher",
        rows=4000,
        title="The gym voucher",
        topic="An instrument",
        story="A firm draws lots for vouchers that make the gym cheaper, and are good for nothing "
        "else. Staff then choose whether to go. Motivated people go more, and would be fitter "
        "anyway, but nobody measured motivation. What does going to the gym do?",
        task="Slide the voucher's pull down to 0.1, and watch the interval.",
        lesson="The lottery moves some people into the gym, whatever their motivation. That gives "
        "the effect for them, which is larger than an experiment on everyone would find.",
    )


def front_door() -> Scenario:
    world = World(
        confounding=Parameter(1, 0, 2, "The blues' pull on buying"),
        effect=Parameter(0.2, 0, 0.4, "Points from a minute of light", secret=True),
    )

    @world.variable("Winter blues", latent=True)
    def blues(draw):
        return draw.normal()

    @world.variable("Lamp", levels=NO_YES)
    def lamp(draw, blues, confounding):
        return draw.logistic(1.5 * confounding * blues)

    @world.variable("Bright light", unit="minutes a day")
    def light(draw, lamp):
        return draw.normal(60 + 20 * lamp, 15).clip(0)

    @world.variable("Mood", unit="points")
    def mood(draw, blues, light, effect):
        return draw.normal(50 - 7 * blues + effect * (light - 60), 4)

    return Scenario(
        world,
        "Lamp",
        "Mood",
        rows=2000,
        title="The daylight lamp",
        topic="The front door",
        story="Office staff who are prone to winter blues, which nobody measured, buy daylight "
        "lamps. A lamp can lift mood only by adding bright light, which a badge records. The rest "
        "of each person's light is down to the luck of where their desk is. Do the lamps help?",
        task="Draw Winter blues → Bright light, or Lamp → Mood, and see the answer go.",
        lesson="Neither step, from lamp to light or from light to mood, needs the hidden cause to "
        "be measured. Joined up, they give the effect. It takes a mediator that carries all of it.",
    )


def genetic_instrument() -> Scenario:
    world = World(
        confounding=Parameter(1, 0, 2, "Lifestyle's pull on drinking"),
        effect=Parameter(0.5, 0, 1, "mmHg from a drink a week", secret=True),
    )

    @world.variable("Region", levels=("south", "north"))
    def north(draw):
        return draw.chance(0.5)

    @world.variable("Flush gene", levels=NO_YES)
    def gene(draw, north):
        return draw.chance(0.55 - 0.3 * north)

    @world.variable("Lifestyle", latent=True)
    def lifestyle(draw):
        return draw.normal()

    @world.variable("Drinking", unit="drinks a week")
    def drinking(draw, gene, lifestyle, confounding):
        return draw.normal(14 - 6 * gene + 2.5 * confounding * lifestyle, 2).clip(0)

    @world.variable("Blood pressure", unit="mmHg")
    def pressure(draw, north, lifestyle, drinking, effect):
        return draw.normal(118 + 7 * north + 6 * lifestyle + effect * drinking, 5)

    return Scenario(
        world,
        "Drinking",
        "Blood pressure",
        instrument="Flush gene",
        naive=["Region"],
        rows=3000,
        title="Nature's lottery",
        topic="An instrument that needs a control",
        story="A gene makes people flush when they drink, so they drink less. It does nothing "
        "else. It is rarer in the north, where the cold raises blood pressure, though the region "
        "has no other bearing on drinking. Lifestyle, which nobody measured, affects both drinking "
        "and blood pressure. What does a drink a week do?",
        task="Delete Region → Blood pressure, and see what the same instrument then says.",
        lesson="The gene is a fair lottery only within a region. An instrument can have back doors "
        "of its own, and they must be closed like any other.",
    )
