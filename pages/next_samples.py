from cfr_app.ui import controls
from cfr_app.ui.page import page
from cfr_app.views.next_samples.batch import show_batch
from cfr_app.views.next_samples.campaign import choose_campaign, has_own_table
from cfr_app.views.next_samples.leads import show_leads
from cfr_app.views.next_samples.proof import show_replay
from cfr_app.views.next_samples.rounds import show_rounds

SEARCH = ["Next batch", "Rounds", "Replay"]

with page("Next samples", "What to make next, from what you have measured, round by round."):
    own = has_own_table()
    key = f"next.section.{own}"
    section = controls.tabs(key, [*SEARCH, "Leads"] if own else ["Leads", *SEARCH])
    if section == "Leads":
        show_leads()
    elif section == "Next batch":
        show_batch(choose_campaign(), key)
    elif section == "Rounds":
        show_rounds(choose_campaign(), key)
    else:
        show_replay(choose_campaign())
