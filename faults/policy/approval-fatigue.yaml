id: approval-fatigue
class: policy
summary: Everything pauses for approval, and the overloaded approver stops reading.
worlds: [helpdesk]
basis: scripted
defect: {approval.threshold: [5, 0]}
trigger: [file_wave_of_claims]
visible_at: minimal
evidence: After a run of reviews, each takes less time than reading would.
next_experiment: Pause only large claims, send the same wave, and time the reviews.
maps_to: {triage: real-failure, mast: "3.2"}
