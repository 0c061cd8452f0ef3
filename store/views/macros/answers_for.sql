-- The view `answers` for any margin: FROM answers_for(0.02) WHERE measure = 'auc'
(chosen_margin) AS TABLE {answers(chosen_margin)}
