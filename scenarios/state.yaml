name: state
summary: Checkpoints, sessions, leases, memory and whatever else a run carries with it.
faults: ["class:state"]
