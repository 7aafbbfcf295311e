{% macro count(name) %}{{ steps | selectattr("status.name", "eq", name) | list | length }}{% endmacro %}
{% macro counters() %}tests="{{ steps | length }}" failures="{{ count("failed") }}" errors="{{ count("error") }}" skipped="{{ count("blocked") | int + steps | rejectattr("checks") | list | length }}"{% endmacro %}
<?xml version="1.0" encoding="UTF-8"?>
<testsuites {{ counters() }}>
  <testsuite name="{{ lab }}" {{ counters() }}>
    {% for step in steps %}
    <testcase classname="{{ lab }}" name="{{ step.id }}"{% if step.cause and step.cause.file %} file="{{ step.cause.file }}"{% endif %}>
      {% if step.cause %}
      {% set element = {"failed": "failure", "blocked": "skipped", "error": "error"}[step.status.name] %}
      <{{ element }} message="{{ step.cause.headline }}">{{ step.cause.story }}</{{ element }}>
      {% elif not step.checks %}
      <skipped message="{{ step.badge.word }}"/>
      {% endif %}
      <system-out>{{ step.points }} {{ step.title }}</system-out>
    </testcase>
    {% endfor %}
    <system-out>{{ ([total, graded_with] + particulars + warnings) | join("\n") }}</system-out>
  </testsuite>
</testsuites>
