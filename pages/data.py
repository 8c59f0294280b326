from cfr_app.ui import controls
from cfr_app.ui.data import dataset_from, table_key
from cfr_app.ui.page import page
from cfr_app.views.data.choices import choose_recipe, choose_table
from cfr_app.views.data.overview import show_dataset

with page("Data", "Pick a data set or bring your own table. What you choose here serves every page."):
    table = choose_table()
    recipe = choose_recipe(table)
    dataset = dataset_from(table, recipe)
    controls.choose({f"{table_key(table)}.recipe": recipe})
    show_dataset(table, dataset)
