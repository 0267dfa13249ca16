id: stale-allowlist
class: policy
summary: After a redesign, an allowed id belongs to a destructive button and is still allowed.
worlds: [operator]
basis: mechanism
defect: {screen.identity: id}
trigger: [redesign_page]
visible_at: content
evidence: The id that the user gave is clicked, and its label is not the one that they gave.
next_experiment: Relabel an allowed element, and see whether a click on it is refused.
maps_to: {buckets: wrong-assumption, triage: real-failure}
