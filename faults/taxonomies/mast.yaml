name: mast
summary: UC Berkeley's failure modes of multi-agent systems, numbered as in agentdash 0.1.0.
labels:
  "1.1": []
  "1.2": []
  "1.3": []
  "1.4": []
  "1.5": []
  "2.1": []
  "2.2": []
  "2.3": []
  "2.4": []
  "2.5": []
  "2.6": []
  "3.1": []
  "3.2": []
  "3.3": []
titles:
  "1.1": disobey task specification
  "1.2": disobey role specification
  "1.3": step repetition
  "1.4": loss of conversation history
  "1.5": unaware of termination conditions
  "2.1": conversation reset
  "2.2": fail to ask for clarification
  "2.3": task derailment
  "2.4": information withholding
  "2.5": ignored other agent's input
  "2.6": action-reasoning mismatch
  "3.1": premature termination
  "3.2": no or incorrect verification
  "3.3": weak verification
