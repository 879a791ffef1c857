paths:
  .github/workflows/faultline.yml:
    ignore:
      # GitHub has these two, and actionlint 1.7.12 does not know them yet.
      - 'property "workflow_(repository|sha)" is not defined'
