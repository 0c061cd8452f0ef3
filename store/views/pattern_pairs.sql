-- One row per in-depth scenario and measure, beside the exploratory scenario with the same settings.
--
-- scenario: the in-depth scenario
-- measure: the measure's name
-- pattern: its pattern
-- exploratory: the exploratory scenario
-- exploratory_pattern: that one's pattern; NULL until it is run
-- complete: whether both are complete
WITH labels AS MATERIALIZED (SELECT * FROM patterns)
SELECT
    own.scenario, own.measure, own.pattern,
    same_settings_as AS exploratory, other.pattern AS exploratory_pattern,
    own.complete AND coalesce(other.complete, false) AS complete
FROM labels own
JOIN scenarios USING (scenario)
LEFT JOIN labels other ON other.scenario = same_settings_as AND other.measure = own.measure
WHERE same_settings_as IS NOT NULL
