"""/api/lists"""

from recordlinkage_site.api.lists import entities, index, operations, records, teaching

MODULES = (index, operations, records, teaching, entities)
