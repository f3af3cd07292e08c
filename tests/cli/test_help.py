"""-h fits a screen, --help has everything, and the topics lead from the one to the other."""

import re

import pytest
from support import run


def commands():
    return re.findall(r"^  (\w+)  ", run("--help").stdout, re.M)


def options_in(text):
    return set(re.findall(r"^  (?:-\w, )?--([\w-]+)", text, re.M))


def topics_in(text):
    return re.findall(r"\w+", text.split("\nTopics:")[1])


def fits_a_screen(text):
    lines = text.splitlines()
    return len(lines) < 24 and max(map(len, lines)) <= 80


def test_the_program_names_every_command_in_one_screen():
    short = run("-h").stdout
    assert fits_a_screen(short) and set(commands()) <= set(re.findall(r"\w+", short))
    assert not set(topics_in(short)) & set(commands())


def test_each_command_has_a_short_help_and_a_whole_one():
    assert "devices" in commands()
    for command in commands():
        short, whole = run(command, "-h").stdout, run(command, "--help").stdout
        assert fits_a_screen(short), short
        assert options_in(short) < options_in(whole)
        assert run("help", command).stdout == whole and run("-h", command).stdout == short
        entries = re.split(r"^(?=  -)", whole, flags=re.M)
        required = "".join(entry for entry in entries if "(required)" in entry)
        assert options_in(required) <= options_in(short)


@pytest.mark.parametrize("command", ["build", "import", "generate", "export", "convert"])
def test_short_help_and_its_topics_reach_every_option(command):
    short = run(command, "-h").stdout
    topics = "".join(run("help", topic).stdout for topic in topics_in(short))
    assert options_in(run(command, "--help").stdout) <= options_in(short + topics)


def test_a_topic_gives_each_of_its_groups_once_and_says_who_takes_them():
    text = run("help", "shaping").stdout
    assert re.findall(r"^  --(\w+)", text, re.M) == ["detail", "enlarge", "erode", "shape"]
    assert "Give these to build, import, generate or convert." in text


@pytest.mark.parametrize("typed, meant", [("weight", "weights"), ("biuld", "build")])
def test_a_mistyped_subject_gets_the_nearest(typed, meant):
    assert f"did you mean {meant}?" in run("help", typed, code=2).stderr


def test_an_unknown_subject_gets_the_topics():
    refusal = run("help", "godot", code=2).stderr
    assert all(topic in refusal for topic in topics_in(run("-h").stdout))


def test_help_about_help_is_the_programs():
    assert run("help", "help").stdout == run("--help").stdout
    assert run("help", "-h").stdout == run("-h").stdout
