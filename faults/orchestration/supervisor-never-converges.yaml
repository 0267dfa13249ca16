id: supervisor-never-converges
class: orchestration
also: [reasoning]  # it is the supervisor's model that asks for each further round
summary: The supervisor sends the team back for research that adds nothing, until the cap on rounds stops it.
worlds: [team]
basis: scripted
defect: {supervisor.when_nothing_new: keep_trying}
trigger: [ask_the_unrecorded]
visible_at: content
evidence: Round after round posts the same task and gets the same empty report.
next_experiment: Stop after a round that adds no finding, and compare the briefs.
maps_to: {mast: "1.5", trail: resource-abuse, triage: real-failure}
