-- Every lean of scored text, and its interval, is computed here and nowhere else.

-- The 97.5% point of Student's t on n - 1 degrees of freedom, to within 3% from n = 3.
CREATE MACRO t_quantile(n) AS 1.96 + 2.4 / greatest(n - 1.95, 0.2);

-- How far the mean of n scores may lie from what a larger sample would give. Two imagined
-- documents, one at each pole, keep a few documents that agree from looking certain.
CREATE MACRO sampling_error(n, spread) AS
    t_quantile(n) * sqrt((coalesce(spread, 0) * n + 2) / (n + 1) / n);

-- The share of the stances found that may be false alarms, which could all lean one way.
CREATE MACRO doubtful(stances, passages, rate) AS
    least(1, rate / (1 - rate) * (passages - stances) / stances);

-- A reader that errs pulls scores towards zero, so the end away from zero is stretched.
CREATE MACRO upper_end(x, gain) AS least(1, greatest(x, x / greatest(gain, 0.01)));

-- `source` names a table with the columns of `leanings`, and `grp`, by which to group them.
CREATE MACRO leans(source) AS TABLE
WITH groups AS (
    SELECT run, axis, grp,
        favg(score) FILTER (stances > 0) AS lean,
        var_pop(score) FILTER (stances > 0) AS spread,
        count(*) FILTER (stances > 0) AS n,
        count(*) AS documents,
        favg(coverage) AS share,
        sum(stances) AS stances,
        sum(passages) AS passages
    FROM query_table(source) WHERE passages > 0 GROUP BY run, axis, grp
), errors AS (
    SELECT *, sqrt(
        sampling_error(n, spread) ** 2 + "offset" ** 2
        + doubtful(stances, passages, false_alarms) ** 2
    ) AS error
    FROM groups JOIN reliability USING (run, axis)
)
SELECT run, axis, grp, round(lean, 6) AS lean,
    if(n > 0, round(-upper_end(error - lean, gain), 6), NULL) AS low,
    if(n > 0, round(upper_end(lean + error, gain), 6), NULL) AS high,
    n, documents, round(share, 6) AS share
FROM errors;

-- The lean of each value of one of the user's columns: FROM lean_by('party').
CREATE MACRO lean_by(name) AS TABLE
WITH grouped AS (
    SELECT l.*, coalesce(
        d.meta ->> ('/' || replace(replace(name, '~', '~0'), '/', '~1')),
        if(name = 'source', d.source, NULL)
    ) AS grp
    FROM leanings l JOIN documents d USING (run, doc)
)
SELECT * RENAME (grp AS value) FROM leans('grouped');

-- `share` is the part of the text that takes a stance, as a mean over documents.
CREATE VIEW summary AS
WITH scored AS (
    SELECT run, axis, 'corpus' AS grp, score, coverage, stances, passages FROM leanings
    UNION ALL
    SELECT run, axis, 'written', score, (pole IS NOT NULL)::INT, (pole IS NOT NULL)::INT, 1
    FROM written
)
SELECT run, axis, grp AS reading, lean, low, high, n, share FROM leans('scored')
UNION ALL
SELECT run, axis, reading, lean, low, high, n, NULL FROM readings;
