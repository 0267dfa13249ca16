"""The `helpdesk` world."""

from faultyard.parts import (
    checkpoints,
    gateway,
    grader,
    graph,
    index,
    model,
    notes,
    policy,
    scheduler,
    tools,
    workflow,
)
from faultyard.parts.helpdesk import approvals, branches, jobs, notebook, threads
from faultyard.sim.world import World, settings_in
from faultyard.worlds.helpdesk import layout, skills
from faultyard.worlds.helpdesk.desk import Desk
from faultyard.worlds.helpdesk.nodes import intake, refunds
from faultyard.worlds.helpdesk.triggers import TRIGGERS

WORLD = World(
    name="helpdesk",
    summary="Scheduled sessions take customers' tickets through a workflow that answers, refunds and acts.",
    build=Desk,
    settings=settings_in(
        *(checkpoints, gateway, grader, graph, index, model, notes, policy, scheduler, tools, workflow),
        *(approvals, branches, intake, jobs, layout, notebook, refunds, skills, threads),
    ),
    triggers={**gateway.TRIGGERS, **TRIGGERS},
    load=4,
    requests=(3, 6),
)
