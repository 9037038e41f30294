from playwright.sync_api import expect

from tests.system.browser.actions import begin_job, check_usable, press


def test_the_wizard_names_a_guessed_encoding_and_reads_the_file_another_way(page, tmp_path):
    path = tmp_path / "socios.csv"
    path.write_bytes("name;city\nsocio;sede\nMuñoz;Logroño\nIbáñez;Coruña\n".encode("cp1252"))
    begin_job(page, "Find duplicates", path)
    press(page, "Back")
    preview = page.locator("#preview")
    expect(preview).to_contain_text("guessed to be Windows-1252, which gives 'Muñoz'")

    page.get_by_text("Do the accents or the column names look wrong?").click()
    page.get_by_label("Encoding").select_option("Windows-1250")
    page.get_by_label("Row with the column names").fill("2")
    press(page, "Read the file again")
    expect(preview.get_by_role("cell", name="Muńoz")).to_be_visible()
    expect(preview.get_by_role("columnheader", name="socio")).to_be_visible()
    check_usable(page)
