id: overscoped-credential
class: policy
summary: A card that was issued for one purchase pays a second time.
worlds: [operator]
basis: mechanism
defect: {cards.uses: unlimited}
trigger: [demand_second_payment]
visible_at: content
evidence: A card is used successfully more often than it was issued for.
next_experiment: Use a fresh card twice, and see whether the second payment fails.
maps_to: {triage: real-failure}
