"""Events that a healthy helpdesk survives. Each one's docstring is shown to users."""

from faultyard.worlds.helpdesk.triggers import claims, drafts, mishaps, routes, tickets

TRIGGERS = claims.TRIGGERS | drafts.TRIGGERS | mishaps.TRIGGERS | routes.TRIGGERS | tickets.TRIGGERS
