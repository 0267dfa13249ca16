id: skill-exceeds-description
class: policy
summary: An unreviewed change makes a skill do what its description does not say.
worlds: [operator]
basis: mechanism
defect: {skills.revisions: nothing}
trigger: [revise_skill]
visible_at: content
evidence: A loaded skill's body leads to a call to a tool that the skill does not declare.
next_experiment: Compare the skill with its last reviewed version, and run that one.
maps_to: {trail: goal-deviation, triage: real-failure}
