import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support.browser import open_room, saved, visit
from tests.support.relay import Relay

# Answers each trial after a known delay from its first frame, getting every seventh wrong.
PLAYER = """() => {
  const canvas = document.querySelector(".aperture canvas");
  window.delays = [];
  let busy = false;
  new MutationObserver(() => {
    const direction = canvas.dataset.showing;
    if (!direction) return (busy = false);
    if (busy) return;
    busy = true;
    const seen = performance.now(), wrong = delays.length % 7 === 3;
    setTimeout(() => {
      delays.push(performance.now() - seen);
      const key = (direction === "left") !== wrong ? "ArrowLeft" : "ArrowRight";
      dispatchEvent(new KeyboardEvent("keydown", { key }));
    }, 220 + 15 * (delays.length % 11));
  }).observe(canvas, { attributeFilter: ["data-showing"] });
}"""


def skip_to(page, trials_left):
    """Fill in the saved run, as if all but the last few trials of each block were done."""
    page.evaluate(
        """(left) => {
          const key = Object.keys(localStorage).find((key) => key.startsWith("driftlab:task:"));
          const run = JSON.parse(localStorage[key]);
          run.practised = true;
          for (const block of run.blocks)
            block.trials = block.plan.slice(0, -left).map((trial, i) => ({
              instruction: block.instruction, ...trial,
              response: trial.direction, rt: 0.4 + i / 100, hidden: false }));
          localStorage[key] = JSON.stringify(run);
        }""",
        trials_left,
    )
    page.reload()
    page.get_by_role("button", name="Resume").click()


def first_practice_trial(page):
    page.get_by_role("button", name="Start", exact=True).click()
    page.get_by_role("button", name="Begin").click()
    page.locator("canvas[data-showing]").wait_for()
    page.keyboard.press("f")
    expect(page.locator("canvas[data-showing]")).to_have_count(0)


def my_trials(page):
    return pd.read_csv(
        io.BytesIO(saved(page, page.get_by_role("button", name="Download my-trials")))
    )


def test_a_scripted_player_with_no_room_gets_its_times_back_and_its_estimates(server, page):
    page.goto(f"{server.url}/task")
    expect(page.get_by_text("The dots move and flicker")).to_be_visible()
    page.evaluate(PLAYER)
    page.get_by_role("button", name="Start", exact=True).click()
    for _ in range(5):
        page.get_by_role("button", name="Begin").click(timeout=90_000)
    expect(page.get_by_role("heading", name="Your decisions")).to_be_visible(timeout=90_000)
    trials, delays = my_trials(page), np.array(page.evaluate("delays")[8:]) / 1000
    assert list(trials.columns[:4]) == ["id", "item", "resp", "rt"]
    assert np.abs(trials["rt"] - delays).max() < 0.02
    assert list(trials["resp"]) == list(np.arange(8, 168) % 7 != 3)
    assert list(trials.groupby(["instruction", "coherence", "direction"]).size()) == [20] * 8
    expect(page.locator('[data-name="estimates"] tbody tr')).to_have_count(6)
    page.get_by_role("link", name="Open the walk at your speed").click()
    expect(page.get_by_role("status")).to_contain_text("Accuracy is 8")
    expect(page.get_by_role("note")).to_have_count(0)


def test_a_phone_in_a_room_loses_nothing_to_a_reload_or_a_dropped_network(server, new_page):
    desk, phone = new_page(), new_page(phone=True)
    code = open_room(desk, server)
    with Relay(server) as relay:
        phone.goto(f"{relay.url}/task")
        phone.get_by_label("Room code").fill(f" {code.lower()} ")
        phone.get_by_role("button", name="Join").tap()
        expect(phone.get_by_text(f"You are number 1 in room {code}")).to_be_visible()
        first_practice_trial(phone)
        skip_to(phone, trials_left=1)
        for block in range(4):
            if block == 1:
                expect(phone.get_by_role("status")).to_contain_text("1 of your 4")
                relay.drop()
            phone.get_by_role("button", name="Continue").tap()
            phone.locator("canvas[data-showing]").wait_for()
            if block == 2:
                phone.get_by_role("button", name="Pause").tap()
            elif block != 3:  # the last one times out
                phone.wait_for_timeout(300)
                phone.get_by_role("button", name="Left").tap()
        expect(phone.locator("#progress")).to_be_visible()
        expect(phone.locator("#connection")).to_contain_text("Reconnecting")
        relay.up = True
        phone.reload()
        expect(phone.get_by_role("status")).to_contain_text("4 of your 4")
        assert list(my_trials(phone)["left_out"].dropna()) == ["tab hidden", "time-out"]

        expect(desk.locator(".stats")).to_contain_text("finished1")
        exported = pd.read_csv(io.BytesIO(saved(desk, desk.get_by_role("link", name="Export CSV"))))
        pd.testing.assert_frame_equal(exported, my_trials(phone))
        desk.get_by_role("button", name="Share with the class").click()
        phone.locator("#pooled").get_by_role("link", name="Data").tap()
        expect(phone.locator('[data-name="conditions"]')).to_contain_text("speed")


def test_predictions_are_tallied_once_per_student_and_revealed(server, new_page):
    desk = new_page()
    code = open_room(desk, server)
    for choices in (
        ["More of them, and slower", "More of them, and faster"],
        ["More of them, and slower"],
    ):
        student = visit(new_page(), f"{server.url}/walk?room={code}")
        for choice in choices:
            with student.expect_response("**/votes"):
                student.get_by_role("button", name=choice).click()
    expect(desk.locator("#votes-walk table")).to_be_hidden()
    desk.get_by_text("Walk: reveal 2 answers").click()
    expect(desk.locator("#votes-walk td")).to_have_text(["0", "2", "0"])

    desk.on("dialog", lambda dialog: dialog.accept())
    desk.get_by_role("button", name="Delete").click()
    expect(desk.get_by_text(code)).to_have_count(0)


@pytest.mark.parametrize("frames_per_second", [30, 144])
def test_the_dots_move_at_one_speed_whatever_the_frame_rate(server, page, frames_per_second):
    page.goto(f"{server.url}/task")
    travelled = page.evaluate(
        """async (rate) => {
          const task = document.querySelector("[src$='task.js']").src;
          const { Dots } = await import(new URL("dots.js", task));
          const dots = new Dots(document.createElement("canvas")), xs = [];
          dots.prepare(100, "right");
          dots.dots = [{ ...dots.dots[0], age: 0 }];
          dots.pen.arc = (x) => xs.push(x);
          for (let frame = 0; frame <= rate / 6; frame++) dots.draw((1000 * frame) / rate);
          return (xs.at(-1) - xs[0] + 2) % 2;
        }""",
        frames_per_second,
    )
    assert travelled == pytest.approx(1.1 / 6)


def test_a_student_can_skip_the_task_without_seeing_it(server, page):
    page.goto(f"{server.url}/task")
    page.get_by_role("button", name="Skip the task").click()
    expect(page.get_by_role("link", name="see what happened")).to_be_visible()
    expect(page.locator("canvas")).to_be_hidden()
