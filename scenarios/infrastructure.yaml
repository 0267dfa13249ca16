name: infrastructure
summary: The faults of the model gateway, its providers and its local server, and of workers that fail to start.
faults:
  - budget-overrun
  - cache-crosses-tenants
  - cheap-model-misrouted
  - expired-credential
  - fallback-hides-outage
  - fallback-repeats-side-effect
  - gateway-down
  - model-swapped-under-prompt
  - model-timeout
  - output-cap-truncates
  - prompt-cache-expires
  - prompt-cache-never-hits
  - quantization-degrades
  - rate-limit-burst
  - retry-storm
  - secret-in-telemetry
  - server-context-overflow
  - undersized-hardware
  - unpriced-model
  - urgent-request-batched
  - vram-exhaustion
  - worker-start-failure
