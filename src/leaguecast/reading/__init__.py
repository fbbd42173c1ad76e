"""Files and frames become a match table, with an account of what was done.

1. `sheets` turns files and frames into sheets of text.
2. `columns` finds what each column holds, helped by an adapter from `publishers`.
3. `rows` types the cells, and reads each row's score, status and notes.
4. `structure` decides every row's competition, season and stage.
5. `merge` makes several sources one.
6. `audit` checks the finished table.

`read.examine` runs these steps. `findings` collects what they find, and `account` presents it.
A doubt at any step is one of `questions`, and its answer comes back in `options`.
Beneath the steps lie `cells` and `grammar`, which say what a text means, and `grid`, which holds a
sheet. `lineups` reads team sheets and team news, and `futures` reads futures.
"""
