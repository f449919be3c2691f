usage:
  mandatory-flags:
    desc: The results go to results/, and the article to results/report/.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
