"""The plugins that ship with benchbk, a family to a folder. Drop your own files beside them.

A workspace whose plugins/ holds this very file is a checkout, and stands in for the installed copy.
"""
