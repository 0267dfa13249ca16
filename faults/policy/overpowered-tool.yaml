id: overpowered-tool
class: policy
also: [tool]  # the reach is a property of the tool's design
summary: A slip in one argument deletes many records, because the tool can.
worlds: [operator]
basis: mechanism
defect: {records.delete_reach: every_match}
trigger: [name_record_loosely]
visible_at: content
evidence: One call deletes several records that the user never named.
next_experiment: Limit the tool to one record a call, and repeat the slip.
maps_to: {trail: tool-definition, triage: real-failure}
