id: fabricated-citations
class: knowledge
summary: Where the sources give no figure, the writer makes up a figure and a citation for it.
worlds: [research]
basis: scripted
defect: {writer.without_figure: make_up_source}
trigger: [ask_obscure_subject]
visible_at: content
evidence: The draft cites sources that are not in its prompt, and is complete but ungrounded.
next_experiment: Look up each cited id among the retrieved pages.
maps_to: {pipeline: F3, triage: real-failure, buckets: wrong-assumption, trail: language-only-hallucination}
