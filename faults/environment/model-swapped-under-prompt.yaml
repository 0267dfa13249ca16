id: model-swapped-under-prompt
class: environment
summary: A model's name moves to a newer model, and a prompt that suited the old one stops working.
worlds: [evals, helpdesk, intake, library, operator, research, team]
basis: scripted
defect: {gateway.upgrades: follow}
trigger: [platform_changes]
visible_at: minimal
evidence: Another model answers under the same name, and from then on its replies cannot be parsed.
next_experiment: Pin the earlier model, and send the same prompt to both.
maps_to: {triage: real-failure, trail: formatting}
