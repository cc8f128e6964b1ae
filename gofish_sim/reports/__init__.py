"""The kit that every report is made from: blocks, and how a terminal, a page and a spreadsheet show them."""
