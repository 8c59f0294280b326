from cfr_app.ui.columns import show_understood
from cfr_app.ui.page import page
from cfr_app.views.data.choices import choose_recipe, choose_table
from cfr_app.views.data.overview import show_dataset

with page("Data", "Pick a data set or bring your own table. What you choose here serves every page."):
    table = choose_table()
    recipe = choose_recipe(table)
    warnings = show_understood(table, recipe.roles)
    show_dataset(table, recipe, warnings)
