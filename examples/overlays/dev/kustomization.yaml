resources:
- ../base
